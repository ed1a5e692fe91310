package picture

import (
	"fmt"
	"math"
	"strings"
)

// A colour space is noted by its primaries and its tone curve, where these are not sRGB's.
// Programs write the same space in different bytes, and formats in different ways.

// The X and Y of red, green and blue, as addProfile rounds them.
const (
	srgbPrimaries = "0.44 0.22 0.38 0.72 0.14 0.06"
	p3Primaries   = "0.51 0.24 0.29 0.69 0.16 0.07"
)

// addProfile notes an ICC profile.
func (v *inventory) addProfile(profile fields) {
	const colourSpaceAt = 16
	if has(profile, colourSpaceAt, "GRAY") {
		return
	}
	tags := profileTags(profile)
	var primaries []string
	for _, name := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		xyz := tags[name]
		if xyz == nil {
			v.add(ColourProfile, profile)
			return
		}
		xyz.take(8)
		for range 2 {
			const nudge = 0.0005 // sRGB's green has X = 0.385, on the edge of rounding
			primaries = append(primaries, fmt.Sprintf("%.2f", xyz.fixedPoint()-nudge))
		}
	}
	if name := strings.Join(primaries, " "); name != srgbPrimaries {
		v.addText(ColourProfile, name)
	}
	if curve := tags["gTRC"]; curve != nil {
		v.addGamma(gammaOf(curve))
	}
}

// profileTags returns the profile from each tag's data on.
func profileTags(profile fields) map[string]fields {
	const tableAt, most = 128, 100
	table := profile
	table.take(tableAt)
	tags := map[string]fields{}
	for range min(table.number(4), most) {
		name, data := string(table.take(4)), profile
		data.take(table.number(4))
		table.take(4) // its length
		tags[name] = data
	}
	return tags
}

func (f *fields) fixedPoint() float64 { return float64(int32(f.number(4))) / (1 << 16) }

// gammaOf is the power that an ICC tone curve is, or is near.
func gammaOf(curve fields) float64 {
	kind := string(curve.take(4))
	curve.take(4)
	count := curve.number(4)
	switch {
	case kind == "para":
		return curve.fixedPoint()
	case count == 0:
		return 1
	case count == 1:
		return float64(curve.number(2)) / 256
	}
	middle := count / 2
	curve.take(2 * middle)
	return math.Log(float64(curve.number(2))/math.MaxUint16) / math.Log(float64(middle)/float64(count-1))
}

func (v *inventory) addGamma(gamma float64) {
	if ordinary := gamma > 1.9 && gamma < 2.55; !ordinary {
		v.addText(ColourProfile, fmt.Sprintf("gamma %.1f", gamma))
	}
}

// A codedSpace is a colour space by its numbers in ITU-T H.273.
type codedSpace struct{ primaries, curve int }

func (v *inventory) addCodedSpace(space codedSpace) {
	switch space.primaries {
	case 0, 1, 2, 5, 6: // unstated, sRGB's, or television's
	case 12:
		v.addText(ColourProfile, p3Primaries)
	default:
		v.addText(ColourProfile, fmt.Sprint("primaries ", space.primaries))
	}
	switch space.curve {
	case 0, 1, 2, 4, 6, 13, 14, 15: // likewise
	case 8:
		v.addGamma(1)
	default:
		v.addText(ColourProfile, fmt.Sprint("curve ", space.curve))
	}
}

// addPNGSpace notes a cICP, gAMA or cHRM chunk.
func (v *inventory) addPNGSpace(c pngChunk) {
	const unit = 100_000
	switch c.kind {
	case "cICP":
		v.addCodedSpace(codedSpace{primaries: c.body.number(1), curve: c.body.number(1)})
	case "gAMA":
		v.addGamma(unit / float64(c.body.number(4)))
	case "cHRM":
		const srgb = "0.31 0.33 0.64 0.33 0.30 0.60 0.15 0.06" // the x and y of white, red, green and blue
		var points []string
		for range 8 {
			points = append(points, fmt.Sprintf("%.2f", float64(c.body.number(4))/unit))
		}
		if name := strings.Join(points, " "); name != srgb {
			v.addText(ColourProfile, name)
		}
	}
}
