package inverted

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// batch is a search of one layer's lists for many queries. Each list is multiplied with all
// the queries that read it at once, which is quicker than estimating from its codes.
type batch struct {
	layerSearch
	router

	queries []byte
	depth   int // the matches that each query wants
	best    *vector.Selective
}

func (b *batch) run(ctx context.Context) error {
	routes, active := make([]route, b.best.Len()), make([]int32, b.best.Len())
	for i := range routes {
		routes[i] = b.newRoute(b.query(int32(i)), b.routing)
		active[i] = int32(i)
	}
	readers := make([][]int32, len(b.infos))
	for len(active) > 0 {
		b.chooseLists(active, routes, readers)
		if err := b.scan(ctx, readers); err != nil {
			return err
		}
		active = slices.DeleteFunc(active, func(query int32) bool { return routes[query].quota == 0 })
	}
	return nil
}

func (b *batch) query(i int32) []byte { return b.queries[int(i)*b.centres.Dims:][:b.centres.Dims] }

// chooseLists sets each list's readers to the queries that read it in the next round.
func (b *batch) chooseLists(active []int32, routes []route, readers [][]int32) {
	const queriesAtOnce = 128
	for list := range readers {
		readers[list] = readers[list][:0]
	}
	dots := make([]int32, min(len(active), queriesAtOnce)*len(readers))
	var packed []byte
	for some := range slices.Chunk(active, queriesAtOnce) {
		packed = packed[:0]
		for _, query := range some {
			packed = append(packed, b.query(query)...)
		}
		vector.Cross(packed, b.centres.Rows, b.centres.Dims, dots)
		for i, query := range some {
			for _, list := range b.nextRound(&routes[query], dots[i*len(readers):][:len(readers)], b.best.Narrow(query, b.depth)) {
				readers[list] = append(readers[list], query)
			}
		}
	}
}

// scan reads each list once, for all its readers.
func (b *batch) scan(ctx context.Context, readers [][]int32) error {
	var lists []int32
	for list := range readers {
		if len(readers[list]) > 0 {
			lists = append(lists, int32(list))
		}
	}
	return eachList(ctx, lists, b.vectors, func(list int32, p *postings) {
		b.best.Scan(readers[list], p.values, func(i int) int32 { return b.rowOf(p.position(i)) })
	})
}
