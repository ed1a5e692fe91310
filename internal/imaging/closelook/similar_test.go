package closelook

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

// thing is an object on white, which has no edge on a white page.
func thing() *image.RGBA {
	img := specimen.Plain(360, 240, color.White)
	draw.Draw(img, image.Rect(90, 50, 270, 190), photo(4), image.Pt(90, 70), draw.Src)
	return img
}

func slogan(words string) *image.RGBA {
	shirt := specimen.Box(specimen.Plain(400, 400, color.White), image.Rect(60, 50, 340, 360), color.RGBA{30, 30, 50, 255})
	return specimen.Text(shirt, 110, 180, 36, color.White, words)
}

func chat(seed int) *image.RGBA {
	screen := scene.Draw(2, 270, 540)
	for line := range 3 {
		left := 10 + 110*((seed+line)%2)
		specimen.Box(screen, image.Rect(left, 30+40*line, left+140, 62+40*line), color.White)
		specimen.Text(screen, left+8, 52+40*line, 16, color.Black, fmt.Sprint("message ", seed*731+line))
	}
	return screen
}

func flag(hoist color.Color) *image.RGBA {
	img := specimen.Box(specimen.Plain(300, 200, color.White), image.Rect(0, 0, 100, 200), hoist)
	return specimen.Box(img, image.Rect(200, 0, 300, 200), color.RGBA{230, 60, 50, 255})
}

func TestTwoFillingsOfOneLayoutAreSimilar(t *testing.T) {
	for name, pair := range map[string][2]*image.RGBA{
		"frame":         {specimen.Framed(photo(1)), specimen.Framed(photo(2))},
		"shirt":         {specimen.Shirt(1, photo(1)), specimen.Shirt(1, photo(3))},
		"page":          {specimen.Posted(photo(2)), specimen.Posted(photo(3))},
		"slogan":        {slogan("NO WAY"), slogan("MAYBE SO")},
		"conversation":  {chat(1), chat(2)},
		"bottle":        {specimen.Bottle(235, photo(1)), specimen.Bottle(289, photo(3))},
		"flag":          {flag(color.RGBA{0, 80, 160, 255}), flag(color.RGBA{0, 140, 70, 255})},
		"white on page": {specimen.Posted(photo(2)), specimen.Posted(thing())},
	} {
		if v := judge(t, specimen.JPEG(pair[0], 85), specimen.JPEG(pair[1], 85)); v.Relation != Similar {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestWhatIsLaidOverALayoutOrAPlainGroundIsAnEdit(t *testing.T) {
	inset := func(img *image.RGBA, place image.Rectangle) *image.RGBA {
		draw.Draw(img, place, photo(5), image.Pt(100, 100), draw.Src)
		return img
	}
	signed := func(seller string) []byte {
		return specimen.JPEG(specimen.Text(photo(2), 10, 36, 30, color.Black, seller), 85)
	}
	if v := judge(t, signed("Ann's Autos"), signed("Bob sells buses")); v.Relation != Edited {
		t.Errorf("another seller's name: %+v", v)
	}
	for name, pair := range map[string][2]*image.RGBA{
		"inset in a frame": {specimen.Framed(photo(1)), inset(specimen.Framed(photo(1)), image.Rect(160, 120, 280, 210))},
		"inset on white":   {thing(), inset(thing(), image.Rect(20, 90, 130, 160))},
		"stripe on white":  {thing(), specimen.Box(thing(), image.Rect(0, 110, 360, 130), color.RGBA{120, 0, 0, 160})},
	} {
		if v := judge(t, specimen.JPEG(pair[0], 85), specimen.JPEG(pair[1], 85)); v.Relation != Edited || v.Better != A {
			t.Errorf("%s: %+v", name, v)
		}
	}
}
