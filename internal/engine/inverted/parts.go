package inverted

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// A layer's lists are made in four steps: one part trains the centres, several assign the
// vectors of a few segments each, several join a few lists each, and one tunes the search.
const (
	trainPart  runner.PartType[layerVectors, index.Ref] = "nearset:lists:train"
	assignPart runner.PartType[assignInput, shard]      = "nearset:lists:assign"
	joinPart   runner.PartType[joinInput, joined]       = "nearset:lists:join"
	tunePart   runner.PartType[tuneInput, tuning]       = "nearset:lists:tune"
)

type worker struct{ *process.Resources }

// target is what every part is told.
type target struct {
	Collection string `json:"collection"`
	Dimensions int    `json:"dimensions"`
}

// layerVectors is a column of some segments.
type layerVectors struct {
	target
	Column   string      `json:"column"`
	Segments index.Layer `json:"segments"`
}

// sample returns a random share of the vectors, and how many there are in all.
func (w worker) sample(ctx context.Context, v layerVectors, share float64, seed uint64) (vectors []byte, total int, _ error) {
	random := rand.New(rand.NewPCG(seed, 0))
	for span, err := range w.Indexes.Of(v.Collection).LayerValues(ctx, v.Segments, v.Column) {
		if err != nil {
			return nil, 0, err
		}
		for i := range span.Len() {
			if random.Float64() < share {
				vectors = append(vectors, span.At(i)...)
			}
		}
		total += span.Len()
	}
	return vectors, total, nil
}

// train stores the centres, or returns no object if the column is too sparse to need lists.
func (w worker) train(ctx context.Context, v layerVectors) (ref index.Ref, _ error) {
	const samplesPerList, mostSampleBytes = 32, 128 << 20
	_, total, err := w.sample(ctx, v, 0, 0)
	if err != nil || total < MinRows {
		return ref, err
	}
	lists := 2 * int(math.Sqrt(float64(total)))
	size := min(samplesPerList*lists, mostSampleBytes/v.Dimensions)
	var centres kmeans.Centres
	err = w.Budget.Compute(ctx, int64(2*size*v.Dimensions), func(ctx context.Context) error {
		sample, _, err := w.sample(ctx, v, float64(size)/float64(total), 1)
		if err != nil {
			return err
		}
		centres = kmeans.Seed(sample, v.Dimensions, lists, rand.New(rand.NewPCG(1, 1)))
		return centres.Fit(ctx, sample, 1)
	})
	if err != nil {
		return ref, err
	}
	return w.Indexes.Of(v.Collection).WriteData(ctx, centres.Rows)
}

type assignInput struct {
	layerVectors
	FirstPosition int       `json:"first_position"`
	Centres       index.Ref `json:"centres"`
}

// split cuts a layer into parts that each have some vectors.
func (v layerVectors) split(centres index.Ref) (inputs []assignInput) {
	part, position := assignInput{layerVectors: v, Centres: centres}, 0
	part.Segments = nil
	for i, segment := range v.Segments {
		part.Segments = append(part.Segments, segment)
		position += segment.Rows
		bytes := rowsIn(part.Segments, v.Column) * v.Dimensions
		if bytes >= partBytes/2 || (i == len(v.Segments)-1 && bytes > 0) {
			inputs = append(inputs, part)
			part.Segments, part.FirstPosition = nil, position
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

func (w worker) centres(ctx context.Context, t target, ref index.Ref) (kmeans.Centres, error) {
	rows, err := w.Indexes.Of(t.Collection).ReadData(ctx, ref)
	return kmeans.Centres{Rows: rows, Dims: t.Dimensions}, err
}

func (w worker) assign(ctx context.Context, input assignInput) (s shard, _ error) {
	centres, err := w.centres(ctx, input.target, input.Centres)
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
		lists, err := centres.Assign(ctx, vectors, 1)
		if err != nil {
			return err
		}
		s.Counts = make([]int, centres.Len())
		for _, list := range lists {
			s.Counts[list]++
		}
		next, records := starts(s.Counts), make([]byte, len(lists)*(recordHeader+dims))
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

// joinInput is consecutive lists, and where each shard has their records.
type joinInput struct {
	target
	Centres   index.Ref     `json:"centres"`
	FirstList int           `json:"first_list"`
	Counts    []int         `json:"counts"`
	Ranges    []recordRange `json:"ranges"`
}

type recordRange struct {
	Records index.Ref `json:"records"`
	From    int       `json:"from"`
	To      int       `json:"to"`
}

// joined is an object of postings, and its lists.
type joined struct {
	Postings index.Ref  `json:"postings"`
	Lists    []listInfo `json:"lists"`
}

func planJoins(t target, centres index.Ref, shards []shard) (inputs []joinInput) {
	counts, shardStarts := make([]int, len(shards[0].Counts)), make([][]int, len(shards))
	for i, s := range shards {
		shardStarts[i] = starts(s.Counts)
		for list, count := range s.Counts {
			counts[list] += count
		}
	}
	sums := starts(counts)
	for first, end := 0, 1; end <= len(counts); end++ {
		restIsEmpty := sums[end] == sums[len(counts)]
		if end < len(counts) && (restIsEmpty || (sums[end]-sums[first])*t.Dimensions < partBytes/2) {
			continue
		}
		input := joinInput{target: t, Centres: centres, FirstList: first, Counts: counts[first:end]}
		for i, s := range shards {
			if from, to := shardStarts[i][first], shardStarts[i][end]; from < to {
				input.Ranges = append(input.Ranges, recordRange{s.Records, from, to})
			}
		}
		inputs = append(inputs, input)
		first = end
	}
	return inputs
}

func (w worker) join(ctx context.Context, input joinInput) (j joined, _ error) {
	centres, err := w.centres(ctx, input.target, input.Centres)
	if err != nil {
		return j, err
	}
	x := w.Indexes.Of(input.Collection)
	dims := input.Dimensions
	sums := starts(input.Counts)
	size := sums[len(input.Counts)] * (dims + positionBytes)
	err = w.Budget.Compute(ctx, int64(3*size), func(ctx context.Context) error {
		object := make([]byte, size)
		j.Lists = make([]listInfo, len(input.Counts))
		for i := range j.Lists {
			j.Lists[i].Offset = uint32(sums[i] * (dims + positionBytes))
		}
		squares := make([]int64, len(input.Counts))
		for _, r := range input.Ranges {
			records, err := x.FetchRange(ctx, r.Records, int64(r.From*(recordHeader+dims)), int64((r.To-r.From)*(recordHeader+dims)))
			if err != nil {
				return err
			}
			for record := range slices.Chunk(records, recordHeader+dims) {
				list, stored := int(le.Uint32(record)), record[recordHeader:]
				i := list - input.FirstList
				info := &j.Lists[i]
				copy(object[int(info.Offset)+int(info.Rows)*dims:], stored)
				copy(object[int(info.Offset)+input.Counts[i]*dims+int(info.Rows)*positionBytes:], record[4:recordHeader])
				info.Rows++
				squares[i] += squaredDistance(stored, centres.Row(list))
			}
		}
		for i := range j.Lists {
			j.Lists[i].Radius = float32(math.Sqrt(float64(squares[i]) / float64(max(j.Lists[i].Rows, 1))))
		}
		j.Postings, err = x.WritePaged(ctx, object)
		return err
	})
	return j, err
}

func squaredDistance(a, b []byte) int64 {
	return int64(vector.Dot(a, a)) + int64(vector.Dot(b, b)) - 2*int64(vector.Dot(a, b))
}
