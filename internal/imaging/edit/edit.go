// Package edit makes the altered copies of a picture that duplicate detection
// is meant to see through.
package edit

import (
	"fmt"
	"image"
	"math/rand/v2"

	"golang.org/x/image/draw"
)

// Kind is a sort of edit. Its comment gives the range of strengths.
type Kind string

// The kinds of edit.
const (
	Resized      Kind = "resized"      // to 25–90%, in one case of three unevenly
	Recompressed Kind = "recompressed" // as JPEG of quality 15–50
	Brightened   Kind = "brightened"   // brighter or darker, by gain, offset or gamma
	Grey         Kind = "grey"
	Blurred      Kind = "blurred"   // σ of 0.4–1.5% of the longer side
	Mirrored     Kind = "mirrored"  // left to right, in one case of four top to bottom
	Rotated      Kind = "rotated"   // by one, two or three right angles
	Captioned    Kind = "captioned" // 10–20% of the height: on a bar, on an added bar, or bare
	Bordered     Kind = "bordered"  // by 2–15% a side, in one case of four on two sides only
	Tilted       Kind = "tilted"    // by 1–6°: with plain corners, on a larger canvas, or cut to fit
	Trimmed      Kind = "trimmed"   // cropped by up to a quarter of each dimension
	Cropped      Kind = "cropped"   // cropped by a full quarter of both dimensions
)

// Kinds lists every kind of edit.
var Kinds = []Kind{Resized, Recompressed, Brightened, Grey, Blurred, Mirrored, Rotated, Captioned, Bordered, Tilted, Trimmed, Cropped}

var edits = map[Kind]func(*image.RGBA, dice) *image.RGBA{
	Resized: resize, Recompressed: recompress, Brightened: brighten, Grey: grey, Blurred: blur, Mirrored: mirror,
	Rotated: rotate, Captioned: caption, Bordered: border, Tilted: tilt, Trimmed: trim, Cropped: cropQuarter,
}

// Apply returns an edited copy of img. The seed chooses the edit's variant and
// strength. It panics if kind is not in Kinds.
func Apply(img image.Image, kind Kind, seed uint64) *image.RGBA {
	edit, ok := edits[kind]
	if !ok {
		panic(fmt.Sprintf("edit: unknown kind %q", kind))
	}
	return edit(cut(img, img.Bounds()), newDice(seed))
}

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// cut copies part of img to a new image at the origin.
func cut(img image.Image, part image.Rectangle) *image.RGBA {
	dst := image.NewRGBA(image.Rectangle{Max: part.Size()})
	draw.Draw(dst, dst.Rect, img, part.Min, draw.Src)
	return dst
}

// share is a fraction of n pixels, at least one.
func share(n int, fraction float64) int { return max(1, int(float64(n)*fraction+0.5)) }
