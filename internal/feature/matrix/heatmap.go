package matrix

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot/palette/moreland"
)

// heatMapSide is the most pixels along a side of a heat map.
const heatMapSide = 1024

// heatMap averages a matrix's cells into bins, one for each cell if there is room.
type heatMap struct {
	rows, columns int
	width, height int
	sums          []float64
	counts        []int32
}

func newHeatMap(rows, columns int) *heatMap {
	h := &heatMap{rows: rows, columns: columns, width: min(columns, heatMapSide), height: min(rows, heatMapSide)}
	h.sums, h.counts = make([]float64, h.width*h.height), make([]int32, h.width*h.height)
	return h
}

func (h *heatMap) add(row int, cells []Cell) {
	first, from := row*h.height/h.rows*h.width, 0
	for x := range h.width {
		to := (x + 1) * h.columns / h.width
		for _, cell := range cells[from:to] {
			h.sums[first+x] += float64(math.Float32frombits(cell))
		}
		h.counts[first+x] += int32(to - from)
		from = to
	}
}

func (h *heatMap) mean(bin int) float64 { return h.sums[bin] / float64(h.counts[bin]) }

// image runs from black to white between the 1st and the 99th percentile, since a
// method's scores seldom use all their range.
func (h *heatMap) image() image.Image {
	const samples, scatter, shades = 4096, 1_000_003, 256
	var sample []float64
	for i := range min(samples, len(h.sums)) {
		sample = append(sample, h.mean(i*scatter%len(h.sums)))
	}
	slices.Sort(sample)
	low, high := sample[len(sample)/100], sample[len(sample)*99/100]
	if low == high {
		low, high = 0, 1
	}

	colours := moreland.ExtendedBlackBody()
	colours.SetMax(1)
	zoom := heatMapSide / max(h.width, h.height)
	picture := image.NewPaletted(image.Rect(0, 0, h.width*zoom, h.height*zoom), colours.Palette(shades).Colors())
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			level := (h.mean(y/zoom*h.width+x/zoom) - low) / (high - low)
			picture.Pix[y*picture.Stride+x] = uint8(min(max(level, 0), 1) * (shades - 1))
		}
	}
	return picture
}
