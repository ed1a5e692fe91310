package inverted

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

// A query takes a few lists, sees how good its best matches are, and then takes more of
// the lists that may hold better ones, until there are none. It thus reads more where it
// wants more matches, where a filter passes few, and where it is unlike the collection.
const (
	firstLists  = 4
	roundGrowth = 8

	// transfers is how many lists are read at once.
	transfers = 32
)

// probe is a search of one layer's lists.
type probe struct {
	*layerLists
	optimism float32

	queries []byte
	best    *vector.Selective
	depth   int // the matches that each query wants

	// rowOf numbers the vector at a position, or returns vector.NoRow.
	rowOf func(position int, stored []byte) int32

	products int64 // how many were computed with the lists' vectors
}

// promise is a list as one number, larger for a larger hope and then for an earlier list.
type promise int64

func promiseOf(list int, hope int32) promise { return promise(hope)<<32 | promise(^uint32(list)) }
func (p promise) list() int32                { return ^int32(p) }

// pending is a query that may need more lists: those that promise less than its last.
type pending struct {
	query int32
	last  promise
}

func (p *probe) run(ctx context.Context) error {
	active := make([]pending, len(p.queries)/p.centres.Dims)
	for i := range active {
		active[i] = pending{int32(i), math.MaxInt64}
	}
	// The first round should see a few times as many vectors as are wanted.
	const surplus = 4
	quota := max(firstLists, surplus*p.depth*len(p.infos)/p.rows)
	for ; len(active) > 0; quota *= roundGrowth {
		var visits []visit
		visits, active = p.chooseLists(active, quota)
		if err := p.scan(ctx, visits); err != nil {
			return err
		}
	}
	return nil
}

// visit is a list in the upper half, and a query that reads it in the lower.
type visit = uint64

// chooseLists gives each query up to quota more lists, and returns those that may need yet more.
func (p *probe) chooseLists(active []pending, quota int) (visits []visit, unfinished []pending) {
	const queriesAtOnce = 64
	dims, lists := p.centres.Dims, len(p.infos)
	dots := make([]int32, min(len(active), queriesAtOnce)*lists)
	var packed []byte
	var chosen []promise
	for some := range slices.Chunk(active, queriesAtOnce) {
		packed = packed[:0]
		for _, q := range some {
			packed = append(packed, p.queries[int(q.query)*dims:][:dims]...)
		}
		vector.Cross(packed, p.centres.Rows, dims, dots)
		for i, q := range some {
			chosen = p.mostPromising(chosen[:0], q, packed[i*dims:][:dims], dots[i*lists:][:lists], quota)
			for _, list := range chosen {
				visits = append(visits, visit(list.list())<<32|visit(q.query))
			}
			if len(chosen) == quota {
				unfinished = append(unfinished, pending{q.query, slices.Min(chosen)})
			}
		}
	}
	return visits, unfinished
}

// mostPromising appends up to quota unread lists that may hold a better match than the
// query's last. A list's vectors c + r have the dot products q·c + q·r, and the hope for
// the best of them is
//
//	q·c + optimism · |q − c| · radius
//
// The list with the nearest centre always comes first, since any copy of q is in it.
func (p *probe) mostPromising(chosen []promise, q pending, query []byte, dots []int32, quota int) []promise {
	energy := vector.Dot(query, query)
	nearest, shortest := 0, int32(math.MaxInt32)
	for list, dot := range dots {
		if distance := p.energies[list] - 2*dot; distance < shortest {
			nearest, shortest = list, distance
		}
	}
	bar := p.best.Nth(q.query, p.depth)
	for list, dot := range dots {
		info := &p.infos[list]
		distance := float32(math.Sqrt(float64(float32(energy + p.energies[list] - 2*dot))))
		hope := dot + int32(float32(p.optimism*distance)*info.Radius)
		if list == nearest {
			hope = math.MaxInt32 - 1
		}
		if hope < bar || info.Rows == 0 || promiseOf(list, hope) >= q.last {
			continue
		}
		chosen = append(chosen, promiseOf(list, hope))
		if len(chosen) == 2*quota {
			chosen = largest(chosen, quota)
			bar = int32(chosen[quota-1] >> 32)
		}
	}
	if len(chosen) > quota {
		return largest(chosen, quota)
	}
	return chosen
}

func largest(promises []promise, count int) []promise {
	slices.Sort(promises)
	slices.Reverse(promises)
	return promises[:count]
}

// scan reads each list once, for all the queries that visit it.
func (p *probe) scan(ctx context.Context, visits []visit) error {
	visitors := make([][]int32, len(p.infos))
	var lists []int32
	for _, v := range visits {
		list := int32(v >> 32)
		if visitors[list] == nil {
			lists = append(lists, list)
		}
		visitors[list] = append(visitors[list], int32(v))
	}
	dims := p.centres.Dims
	for some := range slices.Chunk(lists, transfers) {
		read, err := p.readAll(ctx, some)
		if err != nil {
			return err
		}
		for i, list := range read {
			p.best.Scan(visitors[some[i]], list.vectors, func(i int) int32 { return p.rowOf(list.position(i), list.vectors[i*dims:][:dims]) })
			p.products += int64(len(visitors[some[i]])) * int64(len(list.vectors)/dims)
		}
	}
	return ctx.Err()
}

// readAll fetches together those of some lists that are not cached.
func (p *probe) readAll(ctx context.Context, lists []int32) ([]postings, error) {
	read := make([]postings, len(lists))
	var group errgroup.Group
	for i, list := range lists {
		var cached bool
		if read[i], cached = index.Peek[postings](p.index, p.cacheKey(list)); !cached {
			group.Go(func() (err error) {
				read[i], err = p.read(ctx, list)
				return err
			})
		}
	}
	return read, group.Wait()
}
