package inverted

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/vector"
)

// transfers is how many ranges are fetched at once.
const transfers = 192

// postings is a list's codes or its vectors, with the position of each in the layer.
type postings struct{ values, positions []byte }

func (p *postings) len() int           { return len(p.positions) / positionBytes }
func (p *postings) position(i int) int { return int(le.Uint32(p.positions[i*positionBytes:])) }

// fetch returns the bytes from ≤ i < to of a list.
func (l *layerLists) fetch(ctx context.Context, list int32, from, to int) ([]byte, error) {
	if from == to {
		return nil, nil
	}
	info := l.infos[list]
	return l.index.FetchRange(ctx, l.postings[info.Object], int64(info.Offset)+int64(from), int64(to-from))
}

func (l *layerLists) layoutOfList(list int32) layout { return l.layoutOf(int(l.infos[list].Rows)) }

// codes returns the codes of some lists.
func (l *layerLists) codes(ctx context.Context, lists []int32) ([]*postings, error) {
	return l.cached(ctx, lists, l.codeSlots, func(list int32) (*postings, error) {
		layout := l.layoutOfList(list)
		data, err := l.fetch(ctx, list, 0, layout.vectors)
		if err != nil {
			return nil, err
		}
		data = bytes.Clone(data) // which lets go of the rest of its pages
		return &postings{data[:layout.positions], data[layout.positions:]}, nil
	})
}

// vectors returns the vectors of some lists.
func (l *layerLists) vectors(ctx context.Context, lists []int32) ([]*postings, error) {
	fetch := func(list int32) (*postings, error) {
		layout := l.layoutOfList(list)
		data, err := l.fetch(ctx, list, layout.positions, layout.end)
		if err != nil {
			return nil, err
		}
		positions, vectors := data[:layout.vectors-layout.positions], data[layout.vectors-layout.positions:]
		if l.fitCache { // in which each vector should begin a line of the processor's cache
			return &postings{bytes.Clone(vectors), bytes.Clone(positions)}, nil
		}
		return &postings{vectors, positions}, nil
	}
	if l.fitCache {
		return l.cached(ctx, lists, l.vectorSlots, fetch)
	}
	read := make([]*postings, len(lists))
	return read, inParallel(len(lists), func(i int) (err error) {
		read[i], err = fetch(lists[i])
		return err
	})
}

// cached returns what some lists have in their slots, and fetches the others together.
func (l *layerLists) cached(ctx context.Context, lists []int32, slots []cache.Slot[postings], fetch func(list int32) (*postings, error)) ([]*postings, error) {
	read := make([]*postings, len(lists))
	var missing []int
	for i, list := range lists {
		if read[i] = slots[list].Get(); read[i] == nil {
			missing = append(missing, i)
		}
	}
	return read, inParallel(len(missing), func(m int) (err error) {
		list := lists[missing[m]]
		read[missing[m]], err = slots[list].Fill(ctx, l.index.Slots(), func() (*postings, int64, error) {
			p, err := fetch(list)
			if err != nil {
				return nil, 0, err
			}
			return p, int64(cap(p.values) + len(p.positions)), nil
		})
		return err
	})
}

func inParallel(count int, transfer func(i int) error) error {
	if count == 0 {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(transfers)
	for i := range count {
		group.Go(func() error { return transfer(i) })
	}
	return group.Wait()
}

// eachList visits in order what read gives for some lists, holding only a few at a time.
func eachList(ctx context.Context, lists []int32, read func(context.Context, []int32) ([]*postings, error), visit func(list int32, p *postings)) error {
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

// entry is one vector of a layer.
type entry struct{ list, place int32 }

// gather returns the vectors of some entries. Those of a list are together, and ascend.
func (l *layerLists) gather(ctx context.Context, entries []entry) ([][]byte, error) {
	if !l.fitCache {
		return l.fetchEntries(ctx, entries)
	}
	lists := make([]int32, len(entries))
	for i, e := range entries {
		lists[i] = e.list
	}
	lists = slices.Compact(lists)
	read, err := l.vectors(ctx, lists)
	if err != nil {
		return nil, err
	}
	vectors := make([][]byte, len(entries))
	for i, e := range entries {
		if e.list != lists[0] {
			lists, read = lists[1:], read[1:]
		}
		vectors[i] = read[0].values[int(e.place)*l.centres.Dims:][:l.centres.Dims:l.centres.Dims]
	}
	vector.Prefetch(vectors)
	return vectors, nil
}

// fetchEntries is gather without the cache. It fetches little more than the entries' own vectors.
func (l *layerLists) fetchEntries(ctx context.Context, entries []entry) ([][]byte, error) {
	dims := l.centres.Dims
	vectors, starts := make([][]byte, len(entries)), l.runsOf(entries)
	return vectors, inParallel(len(starts)-1, func(run int) error {
		first, last := entries[starts[run]], entries[starts[run+1]-1]
		at := l.layoutOfList(first.list).vectors
		data, err := l.fetch(ctx, first.list, at+int(first.place)*dims, at+int(last.place+1)*dims)
		for i := starts[run]; i < starts[run+1] && err == nil; i++ {
			vectors[i] = bytes.Clone(data[int(entries[i].place-first.place)*dims:][:dims])
		}
		return err
	})
}

// runsOf cuts entries into runs that one request should fetch. It returns where each begins, and the end.
func (l *layerLists) runsOf(entries []entry) (starts []int) {
	const bytesWorthARequest = 64 << 10
	for i, e := range entries {
		if i == 0 || e.list != entries[i-1].list || int(e.place-entries[i-1].place)*l.centres.Dims > bytesWorthARequest {
			starts = append(starts, i)
		}
	}
	return append(starts, len(entries))
}
