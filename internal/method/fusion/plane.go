package fusion

import (
	"github.com/nearset-search/nearset/internal/base/sliceutil"
)

const (
	// cellSide is the side of a cell in pixels.
	cellSide = 4

	// cellsPerStep is how many cells of a row the kernels sum at once.
	cellsPerStep = 4
)

// plane is one channel of a picture, cut into cells. Copies of its outermost
// pixels surround it, and fill it up to whole cells and at least one window.
type plane struct {
	width, height int // in pixels, without the surround
	stride        int
	pixels        []int16
}

func (p *plane) resize(width, height int) {
	p.width, p.height = width, height
	p.stride = roundUp(cellsAlong(width), cellsPerStep)*cellSide + 2
	p.pixels = sliceutil.Resized(p.pixels, p.stride*(cellsAlong(height)*cellSide+2))
}

func cellsAlong(pixels int) int { return max(textureSide, (pixels+cellSide-1)/cellSide) }

func (p *plane) row(y int) []int16 { return p.pixels[(y+1)*p.stride+1:][:p.width] }

// surround is called once every row is filled.
func (p *plane) surround() {
	for y := range p.height {
		line := p.pixels[(y+1)*p.stride:][:p.stride]
		line[0] = line[1]
		for x := p.width + 1; x < len(line); x++ {
			line[x] = line[p.width]
		}
	}
	copy(p.pixels, p.pixels[p.stride:][:p.stride])
	for at := (p.height + 1) * p.stride; at < len(p.pixels); at += p.stride {
		copy(p.pixels[at:], p.pixels[at-p.stride:at])
	}
}

// band returns a row of cells, starting at the pixel above and left of it.
func (p *plane) band(row int) []int16 {
	return p.pixels[row*cellSide*p.stride:][:(cellSide+2)*p.stride]
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
