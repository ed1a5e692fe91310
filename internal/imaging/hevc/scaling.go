package hevc

import "github.com/nearset-search/nearset/internal/imaging/bitstream"

// A scalingList weighs the frequencies of a block (7.3.4).
type scalingList struct {
	weights [64]uint8 // 4×4 or 8×8, row by row; larger blocks repeat them
	dc      uint8     // in those larger blocks
}

// scalingLists has a list for each size from 4 to 32, and each intra and inter component.
type scalingLists [4][6]scalingList

// defaultWeights is table 7-6, in diagonal order.
var defaultWeights = [64]uint8{
	16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 17, 16, 17, 16, 17, 18, 17, 18, 18, 17, 18, 21, 19, 20, 21, 20, 19, 21, 24, 22, 22, 24,
	24, 22, 22, 24, 25, 25, 27, 30, 27, 25, 25, 29, 31, 35, 35, 31, 29, 36, 41, 44, 41, 36, 47, 54, 54, 47, 65, 70, 65, 88, 88, 115,
}

const flatWeight = 16

func defaultScaling() *scalingLists {
	var lists scalingLists
	for size := range lists {
		list := scalingList{dc: flatWeight}
		for i, at := range scans[3][diagonal] {
			list.weights[8*at.y+at.x] = defaultWeights[i]
			if size == 0 {
				list.weights[8*at.y+at.x] = flatWeight
			}
		}
		for c := range lists[size] {
			lists[size][c] = list
		}
	}
	return &lists
}

func readScaling(r *bitstream.Reader) *scalingLists {
	lists := defaultScaling()
	for size := range lists {
		step := 1
		if size == 3 {
			step = 3
		}
		for c := 0; c < 6; c += step {
			if r.Flag() {
				lists[size][c] = readScalingList(r, size)
			} else {
				lists[size][c] = lists[size][c-step*r.Number(c/step)]
			}
		}
	}
	lists[3][1], lists[3][2] = lists[2][1], lists[2][2] // for 4:4:4
	return lists
}

func readScalingList(r *bitstream.Reader, size int) (list scalingList) {
	weight := 8
	if size > 1 {
		weight += r.Signed(247)
		list.dc = uint8(weight)
	}
	for _, at := range scans[min(2+size, 3)][diagonal] {
		weight += r.Signed(128)
		list.weights[8*at.y+at.x] = uint8(weight)
	}
	return list
}

// at is the weight of frequency (x, y) in a block of 2^size samples a side.
func (l *scalingList) at(x, y, size int) int {
	if size <= 3 {
		return int(l.weights[8*y+x])
	}
	if x|y == 0 {
		return int(l.dc)
	}
	return int(l.weights[8*(y>>(size-3))+x>>(size-3)])
}
