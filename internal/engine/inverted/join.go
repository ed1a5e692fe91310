package inverted

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/store/index"
)

// joinInput is consecutive lists, and where each shard has their records.
type joinInput struct {
	target
	Model     index.Ref     `json:"model"`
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

func planJoins(t target, model index.Ref, shards []shard) (inputs []joinInput) {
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
		input := joinInput{target: t, Model: model, FirstList: first, Counts: counts[first:end]}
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
	m, err := w.readModel(ctx, input.target, input.Model)
	if err != nil {
		return j, err
	}
	size := 0
	for _, rows := range input.Counts {
		j.Lists = append(j.Lists, listInfo{Offset: uint32(size), Rows: uint32(rows)})
		size += m.layoutOf(rows).end
	}
	x := w.Indexes.Of(input.Collection)
	err = w.Budget.Compute(ctx, int64(3*size), func(ctx context.Context) error {
		object := make([]byte, size)
		if err := input.copyRecords(ctx, x, m, j.Lists, object); err != nil {
			return err
		}
		var residuals []byte
		for i, info := range j.Lists {
			list, layout := object[info.Offset:], m.layoutOf(int(info.Rows))
			vectors, centre := list[layout.vectors:layout.end], m.centres.Row(input.FirstList+i)
			j.Lists[i].Gain = gainOf(centre, vectors)
			residuals = appendResiduals(residuals[:0], vectors, centre, j.Lists[i].Gain)
			m.codebook.Encode(list[:layout.positions], residuals)
		}
		j.Postings, err = x.WritePaged(ctx, object)
		return err
	})
	return j, err
}

// copyRecords fills in the positions and vectors of an object's lists.
func (input joinInput) copyRecords(ctx context.Context, x index.Index, m model, lists []listInfo, object []byte) error {
	recordBytes := recordHeader + input.Dimensions
	filled := make([]int, len(lists))
	for _, r := range input.Ranges {
		records, err := x.FetchRange(ctx, r.Records, int64(r.From*recordBytes), int64((r.To-r.From)*recordBytes))
		if err != nil {
			return err
		}
		for record := range slices.Chunk(records, recordBytes) {
			i := int(le.Uint32(record)) - input.FirstList
			list, layout := object[lists[i].Offset:], m.layoutOf(int(lists[i].Rows))
			copy(list[layout.positions+filled[i]*positionBytes:], record[4:recordHeader])
			copy(list[layout.vectors+filled[i]*input.Dimensions:], record[recordHeader:])
			filled[i]++
		}
	}
	return nil
}
