package reduct

import "fmt"

const gridSide = 6

// locationHistogram measures where the picture's detail lies: the mean slope in each
// cell of a 6×6 grid.
func locationHistogram(g cellGrid, bins []float32) {
	for i := range bins {
		top, bottom := span(i/gridSide, g.rows)
		left, right := span(i%gridSide, g.columns)
		slope := 0
		for y := top; y < bottom; y++ {
			for _, c := range g.cells[y*g.columns:][left:right] {
				slope += c.total()
			}
		}
		bins[i] = float32(slope) / float32((bottom-top)*(right-left))
	}
}

// span is the range, never empty, that one step of the grid covers along a side.
func span(step, length int) (from, to int) {
	from = step * length / gridSide
	return from, max(from+1, (step+1)*length/gridSide)
}

func locationLabel(i int) string { return fmt.Sprintf("row %d, column %d", i/gridSide+1, i%gridSide+1) }
