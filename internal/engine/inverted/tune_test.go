package inverted

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// everyNth is a re-ranker that puts every nth of its pool first. For n over 1, a lost match changes much of the page.
type everyNth struct {
	method.Reranker
	n int
}

func (e everyNth) Rerank(_ []byte, pool [][]byte) []float32 {
	scores := make([]float32, len(pool))
	for i := 0; i < len(scores); i += e.n {
		scores[i] = 1
	}
	return scores
}

func TestDeepSearchesReachAsFarAsTheRerankerNeeds(t *testing.T) {
	const dims, count, queries = 32, 8000, 300
	defer func(rows int) { MinRows = rows }(MinRows)
	MinRows = count
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 1))
	rows := make([]index.Row, count)
	var sample []byte
	for i := range rows {
		values := make([]byte, dims)
		for d := range values {
			values[d] = byte(60*random.IntN(2) - 30 + random.IntN(7) - 3)
		}
		rows[i] = index.Row{Entry: index.Entry{Key: fmt.Sprintf("%05d", i)}, Signatures: [][]byte{values}}
		if i < queries {
			sample = append(sample, values...)
		}
	}
	resources := process.New(must(storage.Create(must(storage.ParseLocation(t.TempDir())))), 1, process.DefaultMemory)
	b := Builder{Resources: resources, Index: resources.Indexes.Of("c")}
	layer := index.Layer{must(b.Index.WriteSegment(ctx, []string{"v"}, rows))}
	objects := must(b.writeLists(ctx, layerVectors{target{"c", dims}, "v", layer}))
	trial := must(newTrial(ctx, must(newStoredLists("c", objects).open(ctx, b.Index, dims)), sample))

	page := trial.pageTuning()
	plain := must(trial.withDeepTuning(ctx, page, nil))
	if steady := must(trial.withDeepTuning(ctx, page, everyNth{n: 1})); steady != plain {
		t.Errorf("a re-ranker that changes nothing gets %+v, not %+v", steady, plain)
	}
	touchy := everyNth{n: 4}
	wider, pages := must(trial.withDeepTuning(ctx, page, touchy)), must(trial.rerankedPages(ctx, touchy))
	before, after := pages.recall(plain.forDepth(poolDepth, false)), pages.recall(wider.forDepth(poolDepth, false))
	if before >= 0.98 || after < 0.98 || wider.Recall > after {
		t.Errorf("%+v keeps %.3f of the pages, and %+v %.3f", plain, before, wider, after)
	}
}
