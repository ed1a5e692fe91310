package inverted

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

// entry is one vector of a layer.
type entry struct{ list, place int32 }

// gather returns the vectors of some entries. Those of a list are together.
func (l *layerLists) gather(ctx context.Context, entries []entry) ([][]byte, error) {
	if err := l.cacheListsInDemand(ctx, entries); err != nil {
		return nil, err
	}
	vectors := make([][]byte, len(entries))
	var missing []int
	for i, e := range entries {
		if p := l.vectorSlots[e.list].Get(); p != nil {
			vectors[i] = l.vectorAt(p.values, e.place)
		} else {
			missing = append(missing, i)
		}
	}
	vector.Prefetch(vectors)
	if len(missing) == 0 {
		return vectors, nil
	}
	return vectors, l.fetchEntries(ctx, entries, missing, vectors)
}

func (l *layerLists) vectorAt(vectors []byte, place int32) []byte {
	dims := l.centres.Dims
	return vectors[int(place)*dims:][:dims:dims]
}

// cacheListsInDemand caches the vectors of the entries' lists that an earlier query has wanted too.
// A process that answers one query thus fetches no more than it scores.
func (l *layerLists) cacheListsInDemand(ctx context.Context, entries []entry) error {
	if !l.fitCache {
		return nil
	}
	var lists []int32
	for i, e := range entries {
		isFirstOfList := i == 0 || e.list != entries[i-1].list
		if isFirstOfList && l.vectorSlots[e.list].Get() == nil && l.wasScored[e.list].Swap(true) {
			lists = append(lists, e.list)
		}
	}
	_, err := l.vectors(ctx, lists)
	return err
}

// fetchEntries sets the vectors of the wanted entries, and fetches little else.
func (l *layerLists) fetchEntries(ctx context.Context, entries []entry, wanted []int, vectors [][]byte) error {
	slices.SortFunc(wanted, func(a, b int) int {
		return cmp.Or(cmp.Compare(entries[a].list, entries[b].list), cmp.Compare(entries[a].place, entries[b].place))
	})
	runs := l.runsOf(entries, wanted)
	ranges := make([]index.Range, len(runs))
	for r, run := range runs {
		first, last := entries[run[0]], entries[run[len(run)-1]]
		at := l.layoutOfList(first.list).vectors
		ranges[r] = l.rangeOf(first.list, at+int(first.place)*l.centres.Dims, at+int(last.place+1)*l.centres.Dims)
	}
	fetched, err := l.index.FetchRanges(ctx, ranges)
	if err != nil {
		return err
	}
	for r, run := range runs {
		for _, i := range run {
			vectors[i] = l.vectorAt(fetched[r], entries[i].place-entries[run[0]].place)
		}
	}
	return nil
}

// runsOf cuts the wanted entries into runs of near neighbours, which are copied out as one range.
func (l *layerLists) runsOf(entries []entry, wanted []int) (runs [][]int) {
	const mostPlacesApart = 8
	start := 0
	for w := 1; w <= len(wanted); w++ {
		if w < len(wanted) {
			last, next := entries[wanted[w-1]], entries[wanted[w]]
			if next.list == last.list && next.place-last.place <= mostPlacesApart {
				continue
			}
		}
		runs = append(runs, wanted[start:w])
		start = w
	}
	return runs
}
