package fusion

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// deadLeaves draws a picture of nothing that has the statistics of a photograph: discs of
// all sizes that hide each other (Lee, Mumford and Huang, 2001). Each seed has its own
// colours, grain and slant.
func deadLeaves(seed int) *picture.Picture {
	const width, height, leaves = 240, 160, 4000
	random := rand.New(rand.NewPCG(uint64(seed), 3))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }

	var palette [3][3]float64
	saturation := between(3, 35)
	for i := range palette {
		luma := between(30, 220)
		warmth := saturation * (0.3 + random.NormFloat64())
		tint := saturation * random.NormFloat64() / 2
		palette[i] = [3]float64{luma + warmth + tint, luma - tint/2, luma - warmth}
	}
	smallest := between(0.5, 3)
	slant := math.Exp(between(-0.6, 0.7))
	contrast := between(0.1, 0.5)

	sharpness := math.Exp(between(0, 3))
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for leaf := range leaves {
		centreX, centreY := between(0, width), between(0, height)
		// The density of radii falls with their cube, and the first leaves cover everything.
		radius := smallest / math.Sqrt(1-random.Float64())
		if leaf < 30 {
			radius = 4 * width / float64(1+leaf)
		}
		colour := palette[int(max(0, min(2, 3*centreY/height+random.NormFloat64()/2)))]
		brightness := math.Exp(contrast * random.NormFloat64())
		shading := between(-0.3, 0.3)
		across, down := radius*slant, radius/slant
		box := image.Rect(int(centreX-across), int(centreY-down), int(centreX+across)+1, int(centreY+down)+1).Intersect(img.Rect)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				u, v := (float64(x)-centreX)/across, (float64(y)-centreY)/down
				if u*u+v*v > 1 {
					continue
				}
				opacity := min(1, (1-u*u-v*v)*sharpness)
				pixel := img.Pix[img.PixOffset(x, y):][:4]
				for c, value := range colour {
					pixel[c] += uint8(int(opacity * (max(0, min(255, value*brightness*(1+shading*v))) - float64(pixel[c]))))
				}
				pixel[3] = 255
			}
		}
	}
	return picture.FromImage(img, side)
}
