package inverted

import (
	"context"

	"github.com/nearset-search/nearset/internal/store/index"
)

type assignInput struct {
	layerVectors
	FirstPosition int       `json:"first_position"`
	Model         index.Ref `json:"model"`
}

// split cuts a layer into parts that each have some vectors.
func (v layerVectors) split(model index.Ref) (inputs []assignInput) {
	part := assignInput{layerVectors: v, Model: model}
	part.Segments = nil
	position := 0
	for i, segment := range v.Segments {
		part.Segments = append(part.Segments, segment)
		position += segment.Rows
		bytes := rowsIn(part.Segments, v.Column) * v.Dimensions
		if bytes >= partBytes/2 || (i == len(v.Segments)-1 && bytes > 0) {
			inputs = append(inputs, part)
			part.Segments = nil
			part.FirstPosition = position
		}
	}
	return inputs
}

// shard is some segments' vectors in the order of their lists. Each record is a list's
// number, a position and a vector.
type shard struct {
	Records index.Ref `json:"records"`
	Counts  []int     `json:"counts"` // of each list's records
}

const recordHeader = 8

func (w worker) assign(ctx context.Context, input assignInput) (s shard, _ error) {
	m, err := w.readModel(ctx, input.target, input.Model)
	if err != nil {
		return s, err
	}
	x, dims := w.Indexes.Of(input.Collection), input.Dimensions
	most := rowsIn(input.Segments, input.Column) * dims
	err = w.Budget.Compute(ctx, int64(4*most), func(ctx context.Context) error {
		vectors, positions := make([]byte, 0, most), []uint32(nil)
		for span, err := range x.LayerValues(ctx, input.Segments, input.Column) {
			if err != nil {
				return err
			}
			vectors = append(vectors, span.Packed()...)
			for i := range span.Len() {
				positions = append(positions, uint32(input.FirstPosition+span.First+i))
			}
		}
		lists, err := m.centres.Assign(ctx, vectors, 1)
		if err != nil {
			return err
		}
		s.Counts = make([]int, m.centres.Len())
		for _, list := range lists {
			s.Counts[list]++
		}
		next := starts(s.Counts)
		records := make([]byte, len(lists)*(recordHeader+dims))
		for i, list := range lists {
			record := records[next[list]*(recordHeader+dims):]
			next[list]++
			le.PutUint32(record, uint32(list))
			le.PutUint32(record[4:], positions[i])
			copy(record[recordHeader:], vectors[i*dims:][:dims])
		}
		s.Records, err = x.WritePaged(ctx, records)
		return err
	})
	return s, err
}

// starts returns the sum of the counts before each, and then of all.
func starts(counts []int) []int {
	sums := make([]int, len(counts)+1)
	for i, count := range counts {
		sums[i+1] = sums[i] + count
	}
	return sums
}
