package vector

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

var spareWithinRoom = sync.Pool{New: func() any { return new(withinRoom) }}

type withinRoom struct {
	panel  panel
	strip  strip
	dots   []int32 // of every row with the panel
	passed [tileRows*lanes + siftSlack]uint16
}

// NearestWithin returns the k other rows nearest to each of rows, or all the others if there
// are no more. Each list is in the rows' own order. Ties go to the lower row.
//
// It is for up to a few thousand rows. It keeps no lists of the best so far, but finds for a
// whole panel at once the dot products that k rows reach.
func NearestWithin(rows []byte, dims, k int) [][]int32 {
	count := countRows(rows, dims)
	k = min(max(k, 0), max(count-1, 0))
	nearest, backing := make([][]int32, count), make([]int32, count*k)
	var largestDot int32
	for i := range nearest {
		nearest[i] = backing[i*k:][:0:k]
		largestDot = max(largestDot, Dot(rows[i*dims:][:dims], rows[i*dims:]))
	}
	if k == 0 {
		return nearest
	}
	room := spareWithinRoom.Get().(*withinRoom)
	defer spareWithinRoom.Put(room)
	room.strip.load(rows, dims)
	room.dots = resized(room.dots, (count+countedRows-1)/countedRows*countedRows*lanes)
	for i := count * lanes; i < len(room.dots); i++ {
		room.dots[i] = noBar
	}
	for first := 0; first < count; first += lanes {
		size := min(lanes, count-first)
		room.panel.pack(rows[first*dims:][:size*dims], dims)
		tile(room.panel, room.strip, room.dots, lanes)
		for lane := range size {
			room.dots[(first+lane)*lanes+lane] = noBar // a row is not its own neighbour
		}
		room.collect(barsForBest(room.dots, size, int32(k), largestDot), nearest[first:first+size])
	}
	return nearest
}

// barsForBest returns, for the first lanes of a tile, a bar that just their k largest dots are
// above, with any that tie with the last of them. It settles one bit at a time, from the top.
func barsForBest(dots []int32, usedLanes int, k, largestDot int32) (bars [lanes]int32) {
	var trial, above, kept [lanes]int32
	step := int32(1) << bits.Len32(uint32(largestDot))
	for lane := range bars {
		bars[lane] = impassable
	}
	for lane := range usedLanes {
		bars[lane] = -step
		kept[lane] = math.MaxInt32
	}
	for ; step > 0; step /= 2 {
		for lane := range usedLanes {
			trial[lane] = bars[lane] + step
		}
		countAbove(dots, &trial, &above)
		var excess int32
		for lane := range usedLanes {
			enough := int32(oneIf(above[lane] >= k))
			bars[lane] += enough * step
			kept[lane] += enough * (above[lane] - kept[lane])
			excess |= kept[lane] - k
		}
		if excess == 0 {
			break
		}
	}
	return bars
}

// collect fills each lane's list, up to its capacity, with the rows that are above its bar.
func (r *withinRoom) collect(bars [lanes]int32, nearest [][]int32) {
	for from := 0; from < r.strip.len(); from += tileRows {
		dots := r.dots[from*lanes:]
		count := sift(dots, bars[:], noRowBars[:min(tileRows, r.strip.len()-from)], r.passed[:])
		for _, at := range r.passed[:count] {
			list := &nearest[at%lanes]
			if len(*list) == cap(*list) && !r.dropLastTie(list, int(at%lanes), dots[at]) {
				continue
			}
			*list = (*list)[:len(*list)+1]
			(*list)[len(*list)-1] = int32(from) + int32(at/lanes)
		}
	}
}

// dropLastTie takes the last of the least rows off a lane's full list, if dot is larger than theirs.
func (r *withinRoom) dropLastTie(list *[]int32, lane int, dot int32) bool {
	place, least := -1, dot-1
	for i, row := range *list {
		if other := r.dots[int(row)*lanes+lane]; other <= least {
			place, least = i, other
		}
	}
	if place >= 0 {
		*list = slices.Delete(*list, place, place+1)
	}
	return place >= 0
}
