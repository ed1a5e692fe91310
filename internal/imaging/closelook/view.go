package closelook

import (
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// A view is one decoded frame of a file.
type view struct {
	file *file
	*picture.Frame
}

func (v view) size() image.Point { return image.Pt(v.Width, v.Height) }

// isWhole reports whether the frame was decoded at its own size.
func (v view) isWhole() bool { return v.size() == v.Native }

// pixelAt returns the index of the pixel at a place inside the view.
func (v view) pixelAt(p plane.Place) int {
	return min(int(p.Y*float64(v.Height)), v.Height-1)*v.Width + min(int(p.X*float64(v.Width)), v.Width-1)
}

// The channels of a tile.
const (
	luma = iota
	blue // difference, as in JPEG
	red
	opacity
	channels
)

// A tile is a part of a view. Its opacity is empty if the view is opaque.
type tile [channels]plane.Plane

var fromRGB = [opacity][3]float32{
	{0.299, 0.587, 0.114},
	{-0.168736, -0.331264, 0.5},
	{0.5, -0.418688, -0.081312},
}

// tile returns a part of the view as a scaler makes it.
func (v view) tile(scaler plane.Scaler, part image.Rectangle) (t tile) {
	area := part.Dx() * part.Dy()
	rgb := make([]float32, 3*area)
	for c, channel := range [][]uint8{v.R, v.G, v.B} {
		scaler.PartInto(rgb[c*area:][:area], channel, part)
	}
	for c := range fromRGB {
		t[c] = plane.New(part.Size())
		plane.Mix(t[c].Pix, rgb, fromRGB[c][:], area)
	}
	if v.Alpha != nil {
		t[opacity] = plane.New(part.Size())
		scaler.PartInto(t[opacity].Pix, v.Alpha, part)
	}
	return t
}

// scaled returns the whole view at a size.
func (v view) scaled(size image.Point) tile {
	return v.tile(plane.Bicubic.Scaler(v.size(), size), image.Rectangle{Max: size})
}

// isMostlyPaper reports whether one tone fills much of the view, as on a page or a screen.
func (v view) isMostlyPaper() bool {
	sample := plane.New(image.Pt(32, 32))
	for i := range sample.Pix {
		sample.Pix[i] = float32(v.G[v.pixelAt(plane.PlaceOf(i%sample.Width, i/sample.Width, sample.Size()))])
	}
	return paperShare(sample, slices.Repeat([]bool{true}, len(sample.Pix))) > 0.6
}

// A colour is red, green and blue.
type colour [3]uint8

var (
	black = colour{}
	white = colour{255, 255, 255}
)

// flattened returns the view laid on a backdrop, and opaque.
func (v view) flattened(backdrop colour) view {
	frame := *v.Frame
	frame.Alpha = nil
	if v.Alpha == nil || backdrop == white {
		return view{v.file, &frame}
	}
	var laid [3][]uint8
	for c, onWhite := range [][]uint8{v.R, v.G, v.B} {
		laid[c] = make([]uint8, len(onWhite))
		for i, level := range onWhite {
			laid[c][i] = uint8(max(int(level)-((255-int(v.Alpha[i]))*(255-int(backdrop[c]))+127)/255, 0))
		}
	}
	frame.Picture = &picture.Picture{Width: v.Width, Height: v.Height, R: laid[0], G: laid[1], B: laid[2]}
	return view{v.file, &frame}
}

// backdropOf returns the colour on which a view with transparency would look most like an opaque one.
func backdropOf(transparent, opaque view, placement plane.Projection) colour {
	const samples, nearly = 64, 12
	var shortfall [3]float64
	var weight float64
	for n := range samples * samples {
		here := plane.PlaceOf(n%samples, n/samples, image.Pt(samples, samples))
		there := placement.At(here)
		if !there.Inside(0) {
			continue
		}
		i, j := transparent.pixelAt(here), opaque.pixelAt(there)
		clearness := 1 - float64(transparent.Alpha[i])/255
		shortfall[0] += clearness * (float64(transparent.R[i]) - float64(opaque.R[j]))
		shortfall[1] += clearness * (float64(transparent.G[i]) - float64(opaque.G[j]))
		shortfall[2] += clearness * (float64(transparent.B[i]) - float64(opaque.B[j]))
		weight += clearness * clearness
	}
	var backdrop colour
	for c := range backdrop {
		backdrop[c] = uint8(min(max(255.5-shortfall[c]/(weight+1e-9), 0), 255))
	}
	switch {
	case min(backdrop[0], backdrop[1], backdrop[2]) > 255-nearly:
		return white
	case max(backdrop[0], backdrop[1], backdrop[2]) < nearly:
		return black
	default:
		return backdrop
	}
}
