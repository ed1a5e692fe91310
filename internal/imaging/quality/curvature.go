package quality

import (
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

const (
	tileSide = 32
	reach    = 3 // of the coarse curvature, in pixels

	// A diagonal step is longer, so the same edge curves more along it.
	diagonalWeight = 0.6
)

// curvatures returns Measures' Edges and Detail. Curvature is the second
// difference p[−d] − 2p[0] + p[d], as a root mean square over a tile.
func curvatures(pic *picture.Picture) (edges, detail uint8) {
	inner := image.Rect(0, 0, pic.Width, pic.Height).Inset(reach)
	if inner.Empty() {
		return 255, 255 // too thin to judge
	}
	var sharpest [4]float64
	var mostDetail float64
	for top := inner.Min.Y; top < inner.Max.Y; top += tileSide {
		for left := inner.Min.X; left < inner.Max.X; left += tileSide {
			tile := image.Rect(left, top, left+tileSide, top+tileSide).Intersect(inner)
			fine, coarse := tileSquares(pic.Grey(), pic.Width, tile)
			for direction, squares := range fine {
				sharpest[direction] = max(sharpest[direction], squares)
			}
			mostDetail = max(mostDetail, coarse)
		}
	}
	samples := max(1, min(tileSide, inner.Dx())*min(tileSide, inner.Dy())/sampleStep)
	return quarters(slices.Min(sharpest[:]), samples), quarters(mostDetail, samples)
}

// tileSquares sums squared curvatures: the fine ones across, down and along both
// diagonals, and the coarse ones as the mean of across and down.
func tileSquares(grey []uint8, width int, tile image.Rectangle) (fine [4]float64, coarse float64) {
	var across, down, falling, rising, wide int
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		for i := y*width + tile.Min.X + firstSample(y); i < y*width+tile.Max.X; i += sampleStep {
			twice := 2 * int(grey[i])
			squared := func(step int) int {
				curvature := int(grey[i-step]) + int(grey[i+step]) - twice
				return curvature * curvature
			}
			across += squared(1)
			down += squared(width)
			falling += squared(width + 1)
			rising += squared(width - 1)
			wide += squared(reach) + squared(reach*width)
		}
	}
	fine = [4]float64{float64(across), float64(down), diagonalWeight * float64(falling), diagonalWeight * float64(rising)}
	return fine, float64(wide) / 2
}
