package inverted

import (
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// A query reads the list with the nearest centre, sees how good its best matches are, and then
// reads more lists, round by round, until no other may hold a better one. It thus reads more
// where it wants more matches, where a filter passes few, and where it is unlike the collection.
const (
	secondRoundLists = 16
	roundGrowth      = 6
)

// noBar is below every dot product.
const noBar = math.MinInt32

// expectedCentreDot is about what a query has with the centres of its matches of a given dot
// product. typical is its dot product with the mean centre. The slope is from real signatures,
// on which half or all of the way reads a few percent more for the same recall.
func expectedCentreDot(dot, typical int32) int { return int(typical) + (int(dot)-int(typical))*3/4 }

// route is how far one query has got through a layer's lists.
type route struct {
	routing
	separation
	typical int32
	last    vector.Rank // of the farthest list that it has read
	quota   int         // of lists in its next round, or 0 when it needs none
}

func (l *layerLists) newRoute(query []byte, r routing) route {
	return route{routing: r, separation: l.separation, typical: vector.Dot(query, l.meanCentre), last: math.MaxInt64, quota: 1}
}

// centreBar is what a centre must be above for its list to be read, if a match must be above bar.
func (way *route) centreBar(bar int32, centreDots []int32) int32 {
	if bar == noBar {
		return noBar
	}
	least := expectedCentreDot(bar, way.typical) - way.Reach
	if int(bar) < way.Low {
		least = min(least, way.leastCentreDot(bar, way.typical, centreDots))
	}
	return int32(max(least-1, noBar))
}

// router chooses lists. It is not safe for concurrent use.
type router struct {
	places []int32
	chosen []vector.Rank
}

// forDepth returns the routing and the margin of a search. A filtered one counts as deep, since its
// matches are as far off.
func (t tuning) forDepth(depth int, filtered bool) (routing, int) {
	if depth > 2*pageDepth || filtered {
		return t.Deep, max(t.DeepMargin, t.Margin)
	}
	return t.Page, t.Margin
}

// nextRound returns the lists that a query reads next, until the next call. bar is the dot
// product that a match must beat. The nearest list comes first whatever that is, since any
// copy of the query is in it.
func (r *router) nextRound(way *route, centreDots []int32, bar int32) []int32 {
	if way.quota == 1 {
		nearest := int32(slices.Index(centreDots, slices.Max(centreDots)))
		way.last = vector.RankOf(nearest, centreDots[nearest])
		way.quota = secondRoundLists
		r.places = append(r.places[:0], nearest)
		return r.places
	}
	r.places = vector.Above(r.places[:0], centreDots, way.centreBar(bar, centreDots))
	r.chooseUnread(centreDots, way.last)
	if len(r.chosen) > way.quota {
		r.chosen = vector.KeepBest(r.chosen, way.quota)
		way.last = r.chosen[way.quota-1]
		way.quota *= roundGrowth
	} else {
		way.quota = 0
	}
	r.places = r.places[:len(r.chosen)]
	for i, rank := range r.chosen {
		r.places[i] = rank.Hit().Row
	}
	return r.places
}

// chooseUnread chooses those of places that rank below the last list read.
func (r *router) chooseUnread(centreDots []int32, last vector.Rank) {
	chosen, count := slices.Grow(r.chosen[:0], len(r.places))[:len(r.places)], 0
	for _, list := range r.places {
		rank := vector.RankOf(list, centreDots[list])
		chosen[count] = rank // whether it stays or not, so that there is no branch to mispredict
		if rank < last {
			count++
		}
	}
	r.chosen = chosen[:count]
}
