package reduct

import (
	"fmt"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// Where each family starts among a picture's values (section 4.1).
const (
	colourStart   = 0
	locationStart = colourStart + terms*terms*terms
	shapeStart    = locationStart + gridSide*gridSide
	textureStart  = shapeStart + codewords
	featureCount  = textureStart + texturePlanes*orientations
)

type family struct {
	name       string
	start, end int

	// scale turns the family's measurements into values. The roots keep a few large
	// bins from ruling the distance, and the factors balance the families.
	scale func(measured, total float64) float64

	// label names one of its values.
	label func(i int) string
}

var families = [...]family{
	{"colour", colourStart, locationStart, func(v, total float64) float64 { return math.Sqrt(math.Sqrt(v / total)) }, colourLabel},
	{"location", locationStart, shapeStart, func(v, total float64) float64 { return 1.15 * math.Sqrt(v/total) }, locationLabel},
	{"shape", shapeStart, textureStart, func(v, total float64) float64 { return 1.85 * math.Sqrt(v/total) }, wordLabel},
	{"texture", textureStart, featureCount, func(v, _ float64) float64 { return 0.13 * math.Sqrt(v) }, textureLabel},
}

func wordLabel(i int) string { return fmt.Sprintf("word %03d", i) }

// features is the attribute set A of one picture.
type features [featureCount]float32

// measured is a picture reduced to what its features need, before there is a codebook.
type measured struct {
	raw            features // without the shape family
	grey, halfGrey plane
}

// measure keeps pic's grey plane.
func measure(pic *picture.Picture) *measured {
	whole := func(pix []uint8) plane { return plane{pic.Width, pic.Height, pix} }
	m := &measured{grey: whole(pic.Grey())}
	m.halfGrey = m.grey.halved()
	redGreen, yellowBlue := opponents(whole(pic.R).halved(), whole(pic.G).halved(), whole(pic.B).halved())
	colourHistogram(m.halfGrey, redGreen, yellowBlue, m.raw[colourStart:locationStart])
	for i, p := range [texturePlanes]plane{m.grey, m.halfGrey, m.halfGrey.halved().halved(), redGreen, yellowBlue} {
		orientedResponses(p, textureGains[i], m.raw[textureStart+i*orientations:])
	}
	return m
}

func (m *measured) features(book *codebook) *features {
	f := m.raw
	fine := orientationCells(m.grey)
	locationHistogram(fine, f[locationStart:shapeStart])
	book.encode(denseSIFT(fine, orientationCells(m.halfGrey)), f[shapeStart:textureStart])
	for _, family := range families {
		values := f[family.start:family.end]
		total := math.SmallestNonzeroFloat64
		for _, v := range values {
			total += float64(v)
		}
		for i, v := range values {
			values[i] = float32(family.scale(float64(v), total))
		}
	}
	return &f
}

// padded is the length of a vector that holds count values.
func padded(count int) int { return (count + 31) / 32 * 32 }

// vector centres the given attributes and scales them to a length, as signed bytes.
func (f *features) vector(mean *features, attributes []int, length float64) []byte {
	squares := math.SmallestNonzeroFloat32
	for _, a := range attributes {
		d := f[a] - mean[a]
		squares += float64(d * d)
	}
	scale := length / math.Sqrt(squares)
	v := make([]byte, padded(len(attributes)))
	for i, a := range attributes {
		v[i] = byte(int8(max(-127, min(127, math.Round(scale*float64(f[a]-mean[a]))))))
	}
	return v
}
