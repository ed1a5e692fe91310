package matrix

import (
	"bufio"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/palette/moreland"

	"github.com/nearset-search/nearset/tasks"
)

// heatMapSide is the most pixels along a side of a heat map.
const heatMapSide = 1024

// heatMap averages a matrix's cells into bins, one for each cell if there is room.
type heatMap struct {
	rows, columns int
	width, height int
	sums          []float64
	counts        []int32
	firsts        []Cell // the top left cell of each bin
}

func newHeatMap(rows, columns int) *heatMap {
	h := &heatMap{rows: rows, columns: columns, width: min(columns, heatMapSide), height: min(rows, heatMapSide)}
	h.sums = make([]float64, h.width*h.height)
	h.counts = make([]int32, h.width*h.height)
	h.firsts = make([]Cell, h.width*h.height)
	return h
}

// add takes the rows in order. Of n bins for m rows or columns, bin i starts at ⌊i·m/n⌋.
func (h *heatMap) add(row int, cells []Cell) {
	first := ((row+1)*h.height - 1) / h.rows * h.width
	for x := range h.width {
		from, to := x*h.columns/h.width, (x+1)*h.columns/h.width
		if h.counts[first+x] == 0 {
			h.firsts[first+x] = cells[from]
		}
		for _, cell := range cells[from:to] {
			h.sums[first+x] += float64(math.Float32frombits(cell))
		}
		h.counts[first+x] += int32(to - from)
	}
}

func (h *heatMap) mean(bin int) float64 { return h.sums[bin] / float64(h.counts[bin]) }

func (h *heatMap) writeFirsts(w *bufio.Writer) error {
	write := npyRows(w, "<f4", h.height, h.width)
	for y := range h.height {
		write(y, h.firsts[y*h.width:][:h.width])
	}
	return nil
}

func heatColours(shades int) []color.Color {
	colours := moreland.ExtendedBlackBody()
	colours.SetMax(1)
	return colours.Palette(shades).Colors()
}

// scale runs from black to white between the 1st and the 99th percentile, since a
// method's scores seldom use all their range.
func (h *heatMap) scale() *tasks.HeatScale {
	const samples, scatter, stops = 4096, 1_000_003, 17
	var sample []float64
	for i := range min(samples, len(h.sums)) {
		sample = append(sample, h.mean(i*scatter%len(h.sums)))
	}
	slices.Sort(sample)
	scale := &tasks.HeatScale{Low: sample[len(sample)/100], High: sample[len(sample)*99/100]}
	if scale.Low == scale.High {
		scale.Low, scale.High = 0, 1
	}
	for _, colour := range heatColours(stops) {
		r, g, b, _ := colour.RGBA()
		scale.Colours = append(scale.Colours, fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8))
	}
	return scale
}

func (h *heatMap) image(scale *tasks.HeatScale) image.Image {
	const shades = 256
	zoom := heatMapSide / max(h.width, h.height)
	picture := image.NewPaletted(image.Rect(0, 0, h.width*zoom, h.height*zoom), heatColours(shades))
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			level := (h.mean(y/zoom*h.width+x/zoom) - scale.Low) / (scale.High - scale.Low)
			picture.Pix[y*picture.Stride+x] = uint8(min(max(level, 0), 1) * (shades - 1))
		}
	}
	return picture
}
