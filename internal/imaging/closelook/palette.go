package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// A palette is the few colours that a picture was reduced to, as luma and chroma.
type palette struct {
	colours [][opacity]float32
	gaps    map[[opacity]int8]float32 // to the nearest of them, by coarse colour
	widest  float32                   // error that the reduction is believed to have made
}

// paletteOf returns nil for a view in full colour.
func paletteOf(v view) *palette {
	const most = 1024 // an animation's frames may each bring their own
	if v.file.Coding != picture.Palette || !v.isWhole() {
		return nil
	}
	p := &palette{gaps: map[[opacity]int8]float32{}, widest: 70}
	seen := map[colour]bool{}
	var last colour
	for i := range v.R {
		c := colour{v.R[i], v.G[i], v.B[i]}
		if (i > 0 && c == last) || seen[c] {
			continue
		}
		if len(seen) == most {
			return nil
		}
		seen[c], last = true, c
		var converted [opacity]float32
		for channel, weights := range fromRGB {
			converted[channel] = weights[0]*float32(c[0]) + weights[1]*float32(c[1]) + weights[2]*float32(c[2])
		}
		p.colours = append(p.colours, converted)
	}
	return p
}

// limitPalettes sets how much the palettes may be forgiven. A page that fits its
// palette nearly everywhere was not reduced to it, and a colour that it lacks is a mark.
func (o *overlay) limitPalettes() {
	const least, headroom = 6, 10
	if (o.parentPalette == nil && o.childPalette == nil) || !o.child.isMostlyPaper() {
		return
	}
	var errors []float32
	for _, patch := range busiestPatches(o.child) {
		predicted, actual := o.tiles(patch)
		var squares float32
		for c := range opacity {
			squares += actual[c].Minus(predicted[c]).Summarise(image.Rectangle{Max: patch.Size()}).MeanSquare
		}
		errors = append(errors, plane.Sqrt(squares))
	}
	for _, p := range []*palette{o.parentPalette, o.childPalette} {
		if p != nil {
			p.widest = min(least+headroom*percentile(errors, 0.4), p.widest)
		}
	}
}

// forgive shortens each difference by the error that the palette forces on the pixel of full.
func (p *palette) forgive(differences, full *tile) {
	const (
		negligible = 3
		leeway     = 1.6 // encoders do not always take the nearest colour
	)
	for i := range full[luma].Pix {
		d := [opacity]float32{differences[luma].Pix[i], differences[blue].Pix[i], differences[red].Pix[i]}
		length := plane.Sqrt(d[luma]*d[luma] + d[blue]*d[blue] + d[red]*d[red])
		if length < negligible {
			continue
		}
		forced := min(leeway*p.gap([opacity]float32{full[luma].Pix[i], full[blue].Pix[i], full[red].Pix[i]}), p.widest)
		for c := range d {
			differences[c].Pix[i] *= max(1-forced/length, 0)
		}
	}
}

func (p *palette) gap(wanted [opacity]float32) float32 {
	const step = 4
	var key [opacity]int8
	for c, v := range wanted {
		key[c] = int8(math.Round(float64(v) / step))
	}
	gap, known := p.gaps[key]
	if known {
		return gap
	}
	least := float32(math.MaxFloat32)
	for _, colour := range p.colours {
		y := colour[luma] - step*float32(key[luma])
		b := colour[blue] - step*float32(key[blue])
		r := colour[red] - step*float32(key[red])
		least = min(least, y*y+b*b+r*r)
	}
	p.gaps[key] = plane.Sqrt(least)
	return p.gaps[key]
}
