package edit

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"golang.org/x/image/draw"
)

func recompress(img *image.RGBA, d dice) *image.RGBA {
	var file bytes.Buffer
	must(0, jpeg.Encode(&file, img, &jpeg.Options{Quality: 15 + d.IntN(36)}))
	return cut(must(jpeg.Decode(&file)), img.Rect)
}

func brighten(img *image.RGBA, d dice) *image.RGBA {
	strength := d.between(0.15, 0.4)
	if d.oneIn(3) {
		strength = -strength
	}
	curve := [...]func(float64) float64{
		func(v float64) float64 { return v * (1 + strength) },
		func(v float64) float64 { return v + strength/2 },
		func(v float64) float64 { return math.Pow(v, 1-strength) },
	}[d.IntN(3)]
	var table [256]uint8
	for v := range table {
		table[v] = uint8(255*min(max(curve(float64(v)/255), 0), 1) + 0.5)
	}
	for i, v := range img.Pix {
		if i%4 != 3 {
			img.Pix[i] = table[v]
		}
	}
	return img
}

func grey(img *image.RGBA, _ dice) *image.RGBA {
	dst := image.NewGray(img.Rect)
	draw.Draw(dst, dst.Rect, img, image.Point{}, draw.Src)
	return cut(dst, dst.Rect)
}

// blur approximates a Gaussian by three box filters, for which σ² = r(r+1).
func blur(img *image.RGBA, d dice) *image.RGBA {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	sigma := float64(max(w, h)) * d.between(0.004, 0.015)
	radius := max(1, int(math.Sqrt(sigma*sigma+0.25)))
	spare := make([]uint8, len(img.Pix))
	for range 3 {
		for channel := range 4 {
			for y := range h {
				box(spare[y*img.Stride+channel:], img.Pix[y*img.Stride+channel:], w, 4, radius)
			}
		}
		for x := range img.Stride {
			box(img.Pix[x:], spare[x:], h, img.Stride, radius)
		}
	}
	return img
}

// box writes the running mean of n samples that lie step apart, repeating the ends.
func box(dst, src []uint8, n, step, radius int) {
	at := func(i int) int32 { return int32(src[min(max(i, 0), n-1)*step]) }
	sum := int32(radius)
	for i := -radius; i <= radius; i++ {
		sum += at(i)
	}
	for i := range n {
		dst[i*step] = uint8(sum / int32(2*radius+1))
		sum += at(i+radius+1) - at(i-radius)
	}
}

// must is for operations in memory on the package's own data.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
