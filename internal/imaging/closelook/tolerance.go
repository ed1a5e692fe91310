package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// A mismatch is a difference that resampling and compression do not explain.
type mismatch struct {
	recoloured   bool // all over
	resaturated  bool // too slightly for any cell to show
	widespread   bool
	transparency bool
	richer       Side // has far more detail

	// If it is local: where, and a look at the worst few places at the smaller picture's size.
	regions []picture.Region
	spots   []spot
}

// A spot is the same small part of both pictures.
type spot struct{ a, b tile }

// check judges an overlay by its worst cell. It returns nil if all is explained.
func (o *overlay) check() *mismatch {
	var tolerance, quiet [channels]float32
	for c := range channels {
		tolerance[c] = o.tolerance(c)
		quiet[c] = min(o.quietTolerance(c), tolerance[c])
	}
	m := mismatch{recoloured: o.isRecoloured()}
	failed := cellSet{}
	for i := range o.cells {
		if excess := o.excess(i, &tolerance, &quiet); excess > 1 {
			failed[o.placeOf(i)] = excess
			m.transparency = m.transparency || o.cells[i].peak[opacity] > tolerance[opacity]
		}
	}
	if len(failed) == 0 && !m.recoloured {
		if o.isResaturated() {
			return &mismatch{recoloured: true, resaturated: true}
		}
		cell, found := o.faintMark()
		if !found {
			return nil
		}
		failed[o.placeOf(cell)] = 1
		failed[o.placeOf(cell).Sub(image.Pt(1, 1))] = 0 // the mark spans 2×2 cells
	}
	m.widespread = len(failed) > 20 && len(failed) > o.busyCells()/5
	if m.isLocal() {
		clusters := failed.clusters()
		m.regions = regionsOf(clusters, o.child.size())
		m.spots = o.spotsAt(clusters)
	}
	if ratio := o.spectrum.detailRatio(); ratio < ruinedDetail {
		m.richer = A
	} else if 1/ratio < ruinedDetail {
		m.richer = B
	}
	return &m
}

// excess is a cell's greatest peak as a multiple of what is allowed, or 0 if none is above its tolerance.
func (o *overlay) excess(i int, tolerance, quiet *[channels]float32) (excess float32) {
	cell := &o.cells[i]
	for c, peak := range cell.peak {
		allowed := tolerance[c]
		if cell.isQuiet(c) {
			allowed = quiet[c]
		}
		if c != luma && o.isAtRim(i) {
			allowed *= 1.5 // decoders fill in the chroma past the edge in different ways
		}
		if peak > allowed {
			excess = max(excess, peak/(allowed+o.edgeAllowance(cell, c)))
		}
	}
	return excess
}

// spotsAt looks at the worst cluster, and at those nearly as bad.
func (o *overlay) spotsAt(clusters []cluster) (spots []spot) {
	const most, nearly, reach = 4, 0.3, 6 * cellSide
	for _, c := range clusters[:min(len(clusters), most)] {
		if c.excess >= nearly*clusters[0].excess {
			centre := c.worst.Mul(cellSide)
			a, b := o.tiles(image.Rectangle{Min: centre, Max: centre}.Inset(-reach).Intersect(image.Rectangle{Max: o.child.size()}))
			spots = append(spots, spot{a, b})
		}
	}
	return spots
}

// isLocal reports whether the pictures are the same but in a few places.
func (m *mismatch) isLocal() bool { return m != nil && !m.recoloured && !m.widespread }

// reverse makes m describe the same pictures in the other order. It may be nil.
func (m *mismatch) reverse() {
	if m != nil {
		for i, s := range m.spots {
			m.spots[i] = spot{s.b, s.a}
		}
		m.richer = m.richer.other()
	}
}

// edgeAllowance is the further noise at an edge that both pictures have. Vivid edges are
// too few to set the tolerance, and clipping carries their error into the luma.
func (o *overlay) edgeAllowance(c *cell, channel int) float32 {
	vivid := c.vividness()
	switch {
	case channel == blue || channel == red:
		return 0.2*vivid + 0.02*c.around[luma]
	case o.isResized():
		return 0.1*vivid + 0.02*c.contrast[channel]
	default:
		return 0.1 * vivid
	}
}

func (o *overlay) isAtRim(cell int) bool {
	column := cell % o.columns
	return column == 0 || column == o.columns-1 || cell < o.columns || cell >= len(o.cells)-o.columns
}

// vividness is the contrast of the chroma in and around a cell.
func (c *cell) vividness() float32 { return max(c.around[blue], c.around[red]) }

// isQuiet reports whether either picture is nearly flat in and around a cell.
func (c *cell) isQuiet(channel int) bool { return c.around[channel] < 14 }

// quietTolerance is for quiet cells, where compression has little to spoil and a faint mark shows.
func (o *overlay) quietTolerance(channel int) float32 {
	var peaks []float32
	for i := 0; i < len(o.cells); i += o.sampling() {
		if o.cells[i].isQuiet(channel) {
			peaks = append(peaks, o.cells[i].peak[channel])
		}
	}
	if len(peaks) < 100 {
		return math.MaxFloat32
	}
	return roundingNoise + o.meanError() + headroom*percentile(peaks, 0.95)
}

func (o *overlay) busyCells() (count int) {
	for i := range o.cells {
		if o.cells[i].boldest > 14 {
			count++
		}
	}
	return count
}

// sampling is the stride at which cells are enough to measure noise.
func (o *overlay) sampling() int { return len(o.cells)/20_000 | 1 }

const (
	roundingNoise = 3   // rounding to bytes, twice, and a decoder's habits
	headroom      = 2.2 // from a high percentile of the noise to its maximum
)

// tolerance is the greatest peak that noise could reach in a channel. Compression
// and resampling leave about the same noise wherever there is detail, so the noise is
// measured there. It is believed only as far as the two files' encodings make likely.
func (o *overlay) tolerance(channel int) float32 {
	var all, busy []float32
	for i := 0; i < len(o.cells); i += o.sampling() {
		c := &o.cells[i]
		all = append(all, c.peak[channel])
		if max(c.contrast[luma], c.contrast[opacity]) > 24 {
			busy = append(busy, c.peak[channel])
		}
	}
	noise := max(percentile(all, 0.9), percentile(busy, 0.9))
	if len(busy) < 60 { // so few that one changed object may be a tenth of them
		noise = max(percentile(all, 0.75), percentile(busy, 0.5))
	}
	tolerance := min(roundingNoise+headroom*noise, o.ceiling(channel))
	if channel == luma && o.isResized() && len(busy) >= 200 && o.isDrawing() {
		// Print is alike all over, so its noise has no long tail, and a reduced figure must stand out from it.
		tolerance = min(tolerance, 1+1.3*percentile(busy, 0.98))
	}
	if channel == blue || channel == red {
		tolerance = max(tolerance, o.chromaFloor())
	}
	// In a nearly blank picture, such as a mask of small numbers, a faint mark is all there is.
	return min(tolerance, 0.6+0.4*o.contrast())
}

// ceiling is the most noise that the two encodings can have made.
func (o *overlay) ceiling(channel int) float32 {
	const (
		resampling   = 16
		unknownCodec = 26
		perStep      = 0.9
	)
	if channel == opacity && !o.isResized() && o.parent.file.Coding != picture.Lossy && o.child.file.Coding != picture.Lossy {
		return 1
	}
	var noise float32
	for _, f := range []*file{o.parent.file, o.child.file} {
		switch {
		case f.grid.known:
			noise += 4 + perStep*f.grid.coarseness()
		case f.Coding != picture.Lossless:
			noise = max(noise, unknownCodec)
		}
	}
	return max(noise, resampling)
}

// chromaFloor allows for colour that was stored at half the resolution, or drawn from a
// palette. Its errors are rare and large, since they gather at the few vivid edges.
func (o *overlay) chromaFloor() float32 {
	floor := float32(0)
	for _, f := range []*file{o.parent.file, o.child.file} {
		switch {
		case f.grid.known:
			floor = max(floor, 5+0.5*f.grid.coarseness())
		case f.Coding == picture.Lossy:
			floor = max(floor, 9)
		case f.Coding == picture.Palette:
			floor = max(floor, 9)
		}
	}
	return floor
}

// contrast is the range of the whole picture, in the channel where it is greatest.
func (o *overlay) contrast() (widest float32) {
	for c := range channels {
		low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
		for i := range o.cells {
			low, high = min(low, o.cells[i].mean[c]), max(high, o.cells[i].mean[c])
			if c == luma {
				widest = max(widest, o.cells[i].boldest)
			}
		}
		widest = max(widest, high-low)
		if widest > 128 {
			break
		}
	}
	if widest < 1 && (o.parent.file.Coding == picture.Lossy || o.child.file.Coding == picture.Lossy) {
		return 4 // a plain colour, converted to luma and chroma and back
	}
	return widest
}

var percentile = sliceutil.Percentile[float32]
