// Package scene draws procedural pictures for tests and for the demo.
//
// A seed picks a theme and everything in it. Two seeds of one theme look
// alike, yet differ in layout, so they are similar without being duplicates.
package scene

import (
	"bytes"
	"image"
	"image/jpeg"
)

type theme struct {
	name string
	draw func(*canvas)
}

var themes = [...]theme{
	{"mountains", drawMountains},
	{"sailboats", drawSailboats},
	{"forest", drawForest},
	{"city", drawCity},
	{"flowers", drawFlowers},
	{"dunes", drawDunes},
	{"planets", drawPlanets},
	{"mosaic", drawMosaic},
	{"balloons", drawBalloons},
	{"reef", drawReef},
}

// Theme names what the seed's picture shows, in one lower-case word.
// Consecutive seeds cycle through the ten themes.
func Theme(seed uint64) string { return themeOf(seed).name }

func themeOf(seed uint64) theme { return themes[seed%uint64(len(themes))] }

// Draw returns the seed's opaque picture at w×h pixels. Pictures are composed
// for 3:2; any other shape shows the same picture, stretched.
func Draw(seed uint64, w, h int) *image.RGBA {
	c := newCanvas(seed, w, h)
	themeOf(seed).draw(c)
	c.mottle()
	return c.img
}

// JPEG returns Draw's picture as a JPEG file.
func JPEG(seed uint64, w, h int) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, Draw(seed, w, h), &jpeg.Options{Quality: 90}); err != nil {
		panic(err) // only a side of 65,536 pixels or more
	}
	return file.Bytes()
}
