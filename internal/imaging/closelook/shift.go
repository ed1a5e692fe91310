package closelook

import (
	"math"
	"math/cmplx"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// meanError is how far the two encodings can move the mean of a wide area.
func (o *overlay) meanError() (levels float32) {
	const unknownCodec = 1.5
	for _, f := range []*file{o.parent.file, o.child.file} {
		switch {
		case f.grid.known:
			levels += float32(f.grid.steps[0]) / (2 * blockSide)
		case f.Coding != picture.Lossless:
			levels += unknownCodec
		}
	}
	return levels
}

// overallError is how far they can move the colours of the whole picture.
func (o *overlay) overallError() (levels float32) { return 0.8 + 0.7*o.meanError() }

// isRecoloured looks for a change of brightness, contrast, hue or saturation that is too slight for any one cell to show.
func (o *overlay) isRecoloured() bool {
	var mean, shift [opacity]float64
	for i := range o.cells {
		for c := range mean {
			mean[c] += float64(o.cells[i].mean[c]) / float64(len(o.cells))
			shift[c] += float64(o.cells[i].shift[c]) / float64(len(o.cells))
		}
	}
	// The shifts are regressed on the luma, and on the chroma as a complex number.
	var lumaEnergy, lumaProduct, chromaEnergy float64
	var chromaProduct complex128
	for i := range o.cells {
		c := &o.cells[i]
		level := float64(c.mean[luma]) - mean[luma]
		lumaEnergy += level * level
		lumaProduct += level * float64(c.shift[luma])
		chroma := complex(float64(c.mean[blue])-mean[blue], float64(c.mean[red])-mean[red])
		chromaEnergy += real(chroma * cmplx.Conj(chroma))
		chromaProduct += complex128(complex(c.shift[blue], c.shift[red])) * cmplx.Conj(chroma)
	}
	count := float64(len(o.cells))
	allowed := float64(o.overallError())
	explained := func(product, energy float64) float64 { return math.Abs(product) / math.Sqrt(energy*count+1e-9) }
	return max(math.Abs(shift[luma]), math.Abs(shift[blue]), math.Abs(shift[red])) > allowed+0.4 ||
		explained(lumaProduct, lumaEnergy) > allowed ||
		explained(imag(chromaProduct), chromaEnergy) > 0.6*allowed ||
		explained(real(chromaProduct), chromaEnergy) > allowed+0.04*math.Sqrt(chromaEnergy/count)
}

// isResaturated allows for compression, which fades vivid edges by up to a twentieth and even
// colour by less. A palette can fade far more.
func (o *overlay) isResaturated() bool {
	if o.hasPalette() {
		return false
	}
	var all, even saturation
	for i := range o.cells {
		c := &o.cells[i]
		all.add(c)
		if c.isQuiet(blue) && c.isQuiet(red) {
			even.add(c)
		}
	}
	noise := float64(o.overallError())
	return all.hasChanged(0.07, 0.5*noise) || even.hasChanged(0.04, 0.4*noise)
}

// A saturation regresses the shifts in some cells' chroma on that chroma.
type saturation struct {
	cells, energy, product float64
	chroma, shift          [channels]float64 // sums
}

func (s *saturation) add(c *cell) {
	s.cells++
	for _, channel := range []int{blue, red} {
		chroma, shift := float64(c.mean[channel]), float64(c.shift[channel])
		s.chroma[channel] += chroma
		s.shift[channel] += shift
		s.energy += chroma * chroma
		s.product += chroma * shift
	}
}

// hasChanged reports whether the chroma has changed by more than a share of itself, and by more than
// some levels. Its mean is left out, since rounding moves all of a tinted paper the same way.
func (s *saturation) hasChanged(share, levels float64) bool {
	const fewest = 100
	if s.cells < fewest {
		return false
	}
	energy, product := s.energy, s.product
	for channel, chroma := range s.chroma {
		energy -= chroma * chroma / s.cells
		product -= chroma * s.shift[channel] / s.cells
	}
	change := math.Abs(product)
	return energy > 1 && change > share*energy && change > levels*math.Sqrt(energy*s.cells)
}

func (o *overlay) hasPalette() bool {
	return o.parent.file.Coding == picture.Palette || o.child.file.Coding == picture.Palette
}

// faintMark finds a difference that is lost in the noise of any one cell.
func (o *overlay) faintMark() (cell int, found bool) {
	for _, side := range []Side{A, B} {
		webp := &o.spectrum.webp[side]
		cell = webp.worstPlace.Y/cellSide*o.columns + webp.worstPlace.X/cellSide
		// Some encoders alter the luma at vivid edges, to make up for the coarse chroma.
		if webp.excess() > 0.005*o.cells[cell].vividness() {
			return cell, true
		}
	}
	return o.shiftedPatch()
}

// shiftedPatch finds a square of 2×2 cells whose mean has changed: a faint mark, or an
// object in another shade. Compression and resampling hardly move so wide a mean.
func (o *overlay) shiftedPatch() (cell int, found bool) {
	if o.hasPalette() {
		return 0, false // its peaks have been judged against its colours
	}
	const floor, headroom = 1.2, 2.6
	// Ringing that is clipped at white or black moves the mean, and so does vivid colour.
	clipping := 0.6 * o.lumaError()
	for c := range opacity {
		var shifts []float32
		for i := 0; i+o.columns+1 < len(o.cells); i += o.sampling() {
			shifts = append(shifts, o.patchShift(i, c))
		}
		allowed := 3.5 + 2*o.meanError()
		if len(shifts) >= 150 {
			allowed = min(allowed, floor+o.meanError()/2+headroom*percentile(shifts, 0.95))
		}
		for i := 0; i+o.columns+1 < len(o.cells); i++ {
			shift := o.patchShift(i, c)
			if shift <= allowed || i%o.columns == o.columns-1 {
				continue
			}
			around := o.cells[i].around
			for channel, contrast := range o.cells[i+o.columns+1].around {
				around[channel] = max(around[channel], contrast)
			}
			edges := 0.03 * max(around[blue], around[red])
			if c == luma {
				edges += clipping * min(around[luma]/160, 1)
			}
			if shift > allowed+edges {
				return i + o.columns + 1, true
			}
		}
	}
	return 0, false
}

// patchShift is the size of the mean difference in a cell and the three that lie to its right and below.
func (o *overlay) patchShift(cell, channel int) float32 {
	upper, lower := o.cells[cell:], o.cells[cell+o.columns:]
	return plane.Abs(upper[0].shift[channel]+upper[1].shift[channel]+lower[0].shift[channel]+lower[1].shift[channel]) / 4
}
