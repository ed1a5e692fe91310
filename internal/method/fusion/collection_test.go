package fusion

import (
	"cmp"
	"slices"
	"sync"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

// collection is a labelled set of pictures, searched as the product does it.
type collection struct {
	method     *fusion
	classes    []string
	signatures [][]byte
}

func fitted(t testing.TB, sample []*picture.Picture, params map[string]string) *fusion {
	t.Helper()
	return methodtest.Build(t, Fusion, params, methodtest.Sample{Pictures: sample}).(*fusion)
}

func index(m *fusion, pictures []*picture.Picture, classes []string) *collection {
	c := &collection{method: m, classes: classes}
	for _, pic := range pictures {
		c.signatures = append(c.signatures, m.sign(pic))
	}
	return c
}

var scenePictures = sync.OnceValues(func() (pictures []*picture.Picture, themes []string) {
	for seed := range uint64(200) {
		pictures, themes = append(pictures, picture.FromImage(scene.Draw(seed, 192, 128), side)), append(themes, scene.Theme(seed))
	}
	return pictures, themes
})

var indexedScenes *collection

// scenes returns twenty pictures of each of ten themes, all in the model's sample.
func scenes(t testing.TB) *collection {
	t.Helper()
	if indexedScenes == nil {
		pictures, themes := scenePictures()
		indexedScenes = index(fitted(t, pictures, nil), pictures, themes)
	}
	return indexedScenes
}

func (c *collection) with(class string, signatures ...[]byte) *collection {
	return &collection{c.method, slices.Concat(c.classes, slices.Repeat([]string{class}, len(signatures))), slices.Concat(c.signatures, signatures)}
}

type match struct {
	member int
	score  float32
}

const nobody = -1

// search ranks every member but leftOut.
func (c *collection) search(query []byte, leftOut int) []match {
	var matches []match
	loaded := c.method.Load(query)
	for member, stored := range c.signatures {
		if member != leftOut {
			matches = append(matches, match{member, loaded.Compare(c.method.Load(stored)).Value})
		}
	}
	bestFirst := func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), a.member-b.member) }
	slices.SortFunc(matches, bestFirst)
	pool := make([][]byte, min(c.method.PoolSize(), len(matches)))
	for i := range pool {
		pool[i] = c.signatures[matches[i].member]
	}
	for i, score := range c.method.Rerank(query, pool) {
		matches[i].score = score
	}
	slices.SortFunc(matches[:len(pool)], bestFirst)
	return matches
}

// quality is in percent.
type quality struct {
	precision, meanAveragePrecision float64

	// atScore is the precision of the matches that score within 0.05 of each of cuts.
	atScore [len(cuts)]float64
}

var cuts = [...]float32{0.9, 0.7, 0.5, 0.3}

// evaluate takes each member from first on as a query.
func (c *collection) evaluate(first, top int) quality {
	var q quality
	var seen [len(cuts)]float64
	share := 100 / float64(len(c.signatures)-first)
	for query := first; query < len(c.signatures); query++ {
		var found, precisions float64
		for rank, m := range c.search(c.signatures[query], query) {
			right := 0.0
			if c.classes[m.member] == c.classes[query] {
				right = 1
			}
			found += right
			precisions += right * found / float64(rank+1)
			if rank+1 == top {
				q.precision += share * found / float64(top)
			}
			for i, cut := range cuts {
				if m.score > cut-0.05 && m.score <= cut+0.05 {
					seen[i]++
					q.atScore[i] += (100*right - q.atScore[i]) / seen[i]
				}
			}
		}
		q.meanAveragePrecision += share * precisions / found
	}
	return q
}
