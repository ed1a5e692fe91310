package vector

// Above appends to places the place of each of dots that is above bar, in order.
func Above(places, dots []int32, bar int32) []int32 {
	const rowsAtOnce = 8
	var passed [rowsAtOnce*lanes + siftSlack]uint16
	var rowBars [rowsAtOnce]int32
	for i := range rowBars {
		rowBars[i] = bar
	}
	first := 0
	for first+lanes <= len(dots) {
		rows := min(rowsAtOnce, (len(dots)-first)/lanes)
		for _, at := range passed[:sift(dots[first:], noLaneBars, rowBars[:rows], passed[:])] {
			places = append(places, int32(first)+int32(at))
		}
		first += rows * lanes
	}
	for i, dot := range dots[first:] {
		if dot > bar {
			places = append(places, int32(first+i))
		}
	}
	return places
}
