package specimen

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
)

const productSide = 400

func anyColour(random *rand.Rand) color.RGBA {
	return color.RGBA{uint8(30 + random.IntN(200)), uint8(30 + random.IntN(200)), uint8(30 + random.IntN(200)), 255}
}

func anyName(random *rand.Rand) (name string) {
	for range 3 {
		name += string("BDKLMNRSTV"[random.IntN(10)]) + string("AEIOU"[random.IntN(5)])
	}
	return name
}

func paste(img *image.RGBA, place image.Rectangle, photo image.Image) *image.RGBA {
	draw.BiLinear.Scale(img, place, photo, photo.Bounds(), draw.Src, nil)
	return img
}

// paint covers each pixel as far as it lies within a shape. depth is the distance from the
// shape's edge, which is negative outside it. light multiplies the colour.
func paint(img *image.RGBA, c color.RGBA, at func(x, y float64) (depth, light float64)) {
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			depth, light := at(float64(x), float64(y))
			cover := min(depth+0.5, 1)
			if cover <= 0 {
				continue
			}
			pixel := img.Pix[img.PixOffset(x, y):]
			for channel, level := range [...]uint8{c.R, c.G, c.B} {
				pixel[channel] = uint8(cover*min(light*float64(level), 255) + (1-cover)*float64(pixel[channel]))
			}
		}
	}
}

// Bottle draws one on white, in a shape and colour of its own, with a name and a photo on its label.
func Bottle(seed uint64, photo image.Image) *image.RGBA {
	random := rand.New(rand.NewPCG(seed, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	top, shoulder, neck, body := between(25, 50), between(110, 150), between(16, 24), between(55, 75)
	const middle, bottom = productSide / 2, 370

	img := Plain(productSide, productSide, color.White)
	paint(img, anyColour(random), func(x, y float64) (depth, light float64) {
		radius := neck + (body-neck)/(1+math.Exp((shoulder-y)/12))
		across := (x - middle) / radius
		gleam := 0.6 * math.Exp(-40*(across+0.5)*(across+0.5))
		return min(radius-math.Abs(x-middle), y-top, bottom-y), 1 - 0.5*across*across + gleam
	})
	Box(img, image.Rect(middle-int(neck)-2, int(top), middle+int(neck)+2, int(top)+28), anyColour(random))
	label := image.Rect(middle-int(body)+6, int(between(185, 205)), middle+int(body)-6, int(between(325, 350)))
	Box(img, label, color.RGBA{245, 240, 225, 255})
	paste(img, image.Rect(middle-40, label.Min.Y+36, middle+40, label.Min.Y+96), photo)
	Text(img, middle-42, label.Min.Y+26, 20, color.Black, anyName(random))
	return Text(img, middle-20, label.Max.Y-8, 12, color.Black, fmt.Sprint(250*(1+random.IntN(4)), " ml"))
}

// Shirt draws one on white, as a shop's mock-up does: always the same shirt, in one of four colours, with a photo and a name printed on it.
func Shirt(seed uint64, photo image.Image) *image.RGBA {
	random := rand.New(rand.NewPCG(seed, 3))
	cloths := []color.RGBA{{40, 40, 45, 255}, {170, 170, 175, 255}, {30, 50, 110, 255}, {170, 35, 40, 255}}
	img := Plain(productSide, productSide, color.White)
	paint(img, cloths[random.IntN(len(cloths))], func(x, y float64) (depth, light float64) {
		out := math.Abs(x - productSide/2)
		trunk := min(95-out, 365-y)
		sleeve := min(235-out-0.6*y, 90+0.55*out-y)
		belowShoulders, outsideCollar := y-35-0.3*out, math.Hypot(out, y-35)-38
		folds := 0.08*math.Sin(x/11+y/37)*math.Sin(y/53) + 0.05*math.Sin(x/5-y/19)*math.Sin(x/41)
		return min(max(trunk, sleeve), belowShoulders, outsideCollar), 1 + folds
	})
	paste(img, image.Rect(140, 125, 260, 225), photo)
	return Text(img, 148, 255, 26, color.White, anyName(random))
}

// WithLogo returns a photo with a badge in its corner, which is always the same.
func WithLogo(photo image.Image) *image.RGBA {
	img := paste(Plain(384, 288, color.White), image.Rect(0, 0, 384, 288), photo)
	Box(img, image.Rect(240, 205, 376, 280), color.RGBA{200, 20, 30, 255})
	Text(img, 246, 248, 44, color.White, "N&W7")
	return Text(img, 248, 270, 16, color.White, "news around you")
}

// WithEmoji returns a photo with a face over its middle, which is always the same.
func WithEmoji(photo image.Image) *image.RGBA {
	img := paste(Plain(384, 288, color.White), image.Rect(0, 0, 384, 288), photo)
	paint(img, color.RGBA{255, 205, 50, 255}, func(x, y float64) (depth, light float64) { return 65 - math.Hypot(x-192, y-144), 1 })
	paint(img, color.RGBA{100, 65, 10, 255}, func(x, y float64) (depth, light float64) {
		eye, wink := 10-math.Hypot(x-168, y-124), min(13-math.Abs(x-216), 3-math.Abs(y-124))
		mouth := min(38-math.Hypot(x-192, y-152), y-156)
		return max(eye, wink, mouth), 1
	})
	return img
}

// Framed returns a photo in an ornate frame, which is always the same and fills nearly half of the picture.
func Framed(photo image.Image) *image.RGBA {
	img := Plain(448, 352, color.White)
	paint(img, color.RGBA{170, 125, 45, 255}, func(x, y float64) (depth, light float64) {
		return 1, 1 + 0.45*math.Sin(x/6+2*math.Sin(y/13))*math.Sin(y/7+2*math.Sin(x/17))
	})
	return paste(img, img.Rect.Inset(48), photo)
}

// Posted returns a screenshot of a page with a photo on it. The rest of the page is always the same.
func Posted(photo image.Image) *image.RGBA {
	page := Box(Plain(640, 480, color.White), image.Rect(0, 0, 640, 44), color.RGBA{50, 80, 150, 255})
	Text(page, 16, 31, 24, color.White, "chatterbox")
	for line, entry := range []string{"Timeline", "Messages and calls", "Groups near you", "Saved", "Marketplace", "Events this week", "Memories", "Settings"} {
		Box(page, image.Rect(14, 70+44*line, 36, 92+44*line), color.RGBA{uint8(30 * line), 140, uint8(230 - 25*line), 255})
		Text(page, 46, 87+44*line, 17, color.Black, entry)
	}
	Text(page, 250, 90, 18, color.Black, "A friend shared a photo with you")
	Text(page, 250, 385, 17, color.Gray{Y: 90}, "Like      Comment      Share      Report")
	return paste(page, image.Rect(250, 110, 610, 350), photo)
}
