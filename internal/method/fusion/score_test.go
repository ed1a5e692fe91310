package fusion

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// chart draws bars on white.
func chart(seed uint64) *picture.Picture {
	random := rand.New(rand.NewPCG(seed, 0))
	img := flat(192, 128, color.White)
	ink := image.NewUniform(color.RGBA{R: uint8(random.Uint32()), G: uint8(random.Uint32()), B: uint8(random.Uint32()), A: 255})
	for x, width := 10, 4+random.IntN(20); x < 170; x += 2 * width {
		draw.Draw(img, image.Rect(x, 10+random.IntN(100), x+width, 120), ink, image.Point{}, draw.Src)
	}
	return picture.FromImage(img, side)
}

// checkMinority puts photos of five classes among charts.
func checkMinority(t *testing.T, pictures []*picture.Picture, classes []string) {
	var sample []*picture.Picture
	for _, class := range []string{"beach", "buses", "flowers", "food", "horses"} {
		sample = append(sample, pictures[slices.Index(classes, class)])
	}
	for seed := range uint64(160) {
		sample = append(sample, chart(seed))
	}
	c := index(fitted(t, sample, nil), sample, nil)
	for photo := range 5 {
		if best := c.search(c.signatures[photo], photo)[0]; best.score >= 0.5 {
			t.Errorf("photo %d finds %v", photo, best)
		}
	}
}

// page draws a few lines of text.
func page(seed uint64) *picture.Picture {
	random := rand.New(rand.NewPCG(seed, 2))
	img := flat(420, 594, color.White)
	pen := font.Drawer{Dst: img, Src: image.Black, Face: basicfont.Face7x13}
	for y := 40; y < 560; y += 14 + random.IntN(20) {
		pen.Dot = fixed.P(30, y)
		for range 2 + random.IntN(5) {
			pen.DrawString(strconv.FormatUint(uint64(random.Uint32()), 36) + " ")
		}
	}
	return picture.FromImage(img, side)
}

// checkGraphics adds charts and pages to a collection of photos, whose model has seen neither.
func checkGraphics(t *testing.T, c *collection) {
	for seed := range uint64(8) {
		c = c.with("chart", c.method.sign(chart(seed)))
	}
	for seed := range uint64(8) {
		for _, m := range c.search(c.method.sign(page(seed)), nobody) {
			if c.classes[m.member] == "chart" && m.score >= 0.5 {
				t.Errorf("page %d finds the chart %v", seed, m)
			}
		}
	}
}

// checkCatalogue searches with each picture of a class, which are all different, and with a copy of it.
func checkCatalogue(t *testing.T, c *collection, pictures []*picture.Picture, class string, copyScore float32) {
	for query, pic := range pictures {
		if c.classes[query] != class {
			continue
		}
		matches := c.search(c.signatures[query], query)
		if printed := func(m match) string { return fmt.Sprintf("%.4f", m.score) }; matches[0].score >= 0.99 || printed(matches[0]) == printed(matches[9]) {
			t.Errorf("picture %d finds %v", query, matches[:10])
		}
		copied := c.method.signImage(edit.Apply(pic.Image(), edit.Recompressed, uint64(query)))
		if best := c.search(copied, nobody)[0]; best.member != query || best.score < copyScore {
			t.Errorf("a copy of picture %d finds %v", query, best)
		}
	}
}

// Every product is the same dark block on white, with its own small parts.
func TestProductsShotAlikeAreNotTheSamePicture(t *testing.T) {
	pictures, themes := scenePictures()
	pictures, themes = slices.Clone(pictures[:60]), slices.Clone(themes[:60])
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		img := flat(192, 128, color.White)
		draw.Draw(img, image.Rect(40, 40, 150, 100), image.NewUniform(color.Gray{Y: 50}), image.Point{}, draw.Src)
		for range 12 {
			part := image.Rect(0, 0, 14, 10).Add(image.Pt(30+random.IntN(120), 30+random.IntN(70)))
			draw.Draw(img, part, image.NewUniform(color.RGBA{R: uint8(random.IntN(200)), G: 60, B: 60, A: 255}), image.Point{}, draw.Src)
		}
		pictures, themes = append(pictures, picture.FromImage(img, side)), append(themes, "product")
	}
	checkCatalogue(t, index(fitted(t, pictures, nil), pictures, themes), pictures, "product", 0.9)
}
