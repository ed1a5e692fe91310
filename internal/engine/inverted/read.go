package inverted

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/hugepage"
	"github.com/nearset-search/nearset/internal/store/index"
)

// postings is a list's codes or its vectors, with the position of each in the layer.
type postings struct{ values, positions []byte }

func (p *postings) len() int           { return len(p.positions) / positionBytes }
func (p *postings) position(i int) int { return int(le.Uint32(p.positions[i*positionBytes:])) }

// rangeOf returns where the bytes from ≤ i < to of a list are stored.
func (l *layerLists) rangeOf(list int32, from, to int) index.Range {
	info := l.infos[list]
	return index.Range{Ref: l.postings[info.Object], Offset: int64(info.Offset) + int64(from), Length: int64(to - from)}
}

func (l *layerLists) layoutOfList(list int32) layout { return l.layoutOf(int(l.infos[list].Rows)) }

// codes returns the codes of some lists.
func (l *layerLists) codes(ctx context.Context, lists []int32) ([]*postings, error) {
	return l.cached(ctx, lists, l.codeSlots, l.fetchCodes)
}

// vectors returns the vectors of some lists.
func (l *layerLists) vectors(ctx context.Context, lists []int32) ([]*postings, error) {
	if !l.fitCache {
		return l.fetchVectors(ctx, lists)
	}
	return l.cached(ctx, lists, l.vectorSlots, l.fetchVectors)
}

// listReader returns the postings of each of some lists.
type listReader func(ctx context.Context, lists []int32) ([]*postings, error)

func (l *layerLists) fetchCodes(ctx context.Context, lists []int32) ([]*postings, error) {
	ranges := make([]index.Range, len(lists))
	for i, list := range lists {
		ranges[i] = l.rangeOf(list, 0, l.layoutOfList(list).vectors)
	}
	fetched, err := l.index.FetchRanges(ctx, ranges)
	if err != nil {
		return nil, err
	}
	read := make([]*postings, len(lists))
	for i, data := range fetched {
		positions := l.layoutOfList(lists[i]).positions
		read[i] = &postings{data[:positions], data[positions:]}
	}
	return read, nil
}

// fetchVectors keeps them apart from the positions, so that each begins a line of the processor's cache.
func (l *layerLists) fetchVectors(ctx context.Context, lists []int32) ([]*postings, error) {
	ranges := make([]index.Range, 0, 2*len(lists))
	for _, list := range lists {
		layout := l.layoutOfList(list)
		ranges = append(ranges, l.rangeOf(list, layout.positions, layout.vectors), l.rangeOf(list, layout.vectors, layout.end))
	}
	fetched, err := l.index.FetchRanges(ctx, ranges)
	if err != nil {
		return nil, err
	}
	read := make([]*postings, len(lists))
	for i := range read {
		read[i] = &postings{positions: fetched[2*i], values: fetched[2*i+1]}
	}
	return read, nil
}

// cached returns what some lists have in their slots, and fetches the others together.
func (l *layerLists) cached(ctx context.Context, lists []int32, slots []cache.Slot[postings], fetch listReader) ([]*postings, error) {
	read := make([]*postings, len(lists))
	var missing []int
	for i, list := range lists {
		if read[i] = slots[list].Get(); read[i] == nil {
			missing = append(missing, i)
		}
	}
	if len(missing) == 0 {
		return read, nil
	}
	slices.SortFunc(missing, func(a, b int) int { return cmp.Compare(lists[a], lists[b]) }) // as they are stored
	wanted := make([]int32, len(missing))
	for m, i := range missing {
		wanted[m] = lists[i]
	}
	fetched, err := fetch(ctx, wanted)
	for m, p := range fetched {
		read[missing[m]] = p
		slots[wanted[m]].Put(l.index.Slots(), p, int64(cap(p.values)+len(p.positions)))
	}
	return read, err
}

// countQuery has the cached lists put in huge pages once many queries have read them, and again
// whenever that number has doubled.
func (l *layerLists) countQuery() {
	const many = 256
	if count := l.queries.Add(1); count < many || bits.OnesCount64(count) > 1 {
		return
	}
	var cached [][]byte
	for _, slots := range [][]cache.Slot[postings]{l.codeSlots, l.vectorSlots} {
		for list := range slots {
			if p := slots[list].Peek(); p != nil {
				cached = append(cached, p.values)
			}
		}
	}
	go hugepage.Request(cached)
}

// eachList visits in order what read gives for some lists, holding only a few at a time.
func eachList(ctx context.Context, lists []int32, read listReader, visit func(list int32, p *postings)) error {
	const listsAtOnce = 32
	for some := range slices.Chunk(lists, listsAtOnce) {
		held, err := read(ctx, some)
		if err != nil {
			return err
		}
		for i, p := range held {
			visit(some[i], p)
		}
	}
	return ctx.Err()
}
