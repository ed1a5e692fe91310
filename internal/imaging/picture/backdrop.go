package picture

import "image"

// A backdrop is the grey level that shows through transparent pixels.
type backdrop uint8

const (
	black backdrop = 0
	white backdrop = 255
)

// under is the level that shows when alpha of v covers the backdrop.
func (b backdrop) under(v, alpha uint8) uint8 { return times(v, alpha) + (255-alpha)&uint8(b) }

// chooseBackdrop returns white, unless that would hide the picture, as it does a white logo.
func chooseBackdrop(onWhite layer) backdrop {
	const (
		faintest  = 255 - 32 // level that still stands out from white
		mostShown = 0.02     // of the covered area
		leastBare = 0.05     // of the whole area
		darkest   = 0.75     // mean level of what covers it, or it would vanish on black too
	)
	all := float64(pixelsIn(onWhite.size))
	var shown, coverage, light int
	var alphas [256]int
	for y := range onWhite.size.Y {
		for row := onWhite.row(y); len(row) >= 4; row = row[4:] {
			coverage += int(row[3])
			light += int(row[1]) - (255 - int(row[3]))
			alphas[row[3]]++
			if min(row[0], row[1], row[2]) < faintest {
				shown++
			}
		}
		if float64(shown) > mostShown*all {
			return white
		}
	}
	covered := float64(coverage) / 255
	if float64(shown) < mostShown*covered && float64(countBare(alphas)) >= leastBare*all && float64(light) >= darkest*float64(coverage) {
		return black
	}
	return white
}

// countBare counts the pixels that have at most three quarters of the greatest alpha. Around
// a translucent logo, or on its plate, alpha need not be 0.
func countBare(alphas [256]int) (bare int) {
	greatest := 255
	for greatest > 0 && alphas[greatest] == 0 {
		greatest--
	}
	for _, count := range alphas[:greatest*3/4+1] {
		bare += count
	}
	return bare
}

// flatLayer is what shows in canvas when img lies on b: R, G, B and the alpha that img had.
func flatLayer(img image.Image, canvas image.Rectangle, m *matrix, b backdrop) layer {
	shown := img.Bounds().Intersect(canvas)
	flatten := flattener(img, m, b)
	line, held := make([]uint8, 4*canvas.Dx()), -1
	return layer{size: canvas.Size(), across: everyPixel, down: everyPixel, step: 4, row: func(y int) []uint8 {
		if y == held {
			return line
		}
		held = y
		if shown != canvas {
			for x := range canvas.Dx() {
				*(*[4]uint8)(line[4*x:]) = [4]uint8{uint8(b), uint8(b), uint8(b), 0}
			}
		}
		if at := image.Pt(shown.Min.X, canvas.Min.Y+y); at.In(shown) {
			flatten(line[4*(at.X-canvas.Min.X):][:4*shown.Dx()], at)
		}
		return line
	}}
}
