package picture

import (
	"fmt"
	"slices"
)

// Values of TIFF tags.
const (
	reducedResolution = 1    // SubfileType
	firstFax, lastFax = 2, 4 // Compression
	oldJPEG, newJPEG  = 6, 7 // Compression
	lowBitFirst       = 2    // FillOrder
	separatePlanes    = 2    // PlanarConfiguration
	otherInks         = 2    // InkSet
	unspecified       = 0    // ExtraSamples
)

// Values of PhotometricInterpretation.
const (
	whiteIsZero       = 0
	blackIsZero       = 1
	rgbColour         = 2
	paletteColour     = 3
	inkColour         = 5
	lumaAndChroma     = 6
	colourFilterArray = 32803
)

// tiffModels holds the layouts that the decoder reads for each photometric
// interpretation. It checks few of them, and makes noise of the others.
var tiffModels = map[int]struct {
	name          string
	colours, most int // samples in a pixel
	bits          []string
	asJPEG        bool
}{
	whiteIsZero:   {"inverted grey", 1, 1, []string{"1", "8", "16"}, false},
	blackIsZero:   {"grey", 1, 1, []string{"1", "8", "16"}, true},
	rgbColour:     {"RGB", 3, 4, []string{"8", "16"}, true},
	paletteColour: {"palette", 1, 1, []string{"1", "8"}, false},
	inkColour:     {"CMYK", 4, 4, []string{"8"}, false},
	lumaAndChroma: {"YCbCr", 3, 3, []string{"8"}, true},
}

func (t tags) isFax() bool { return t.compression >= firstFax && t.compression <= lastFax }

// unreadKind names the kind of a TIFF file that the decoder would get wrong, if it is one.
func (t tags) unreadKind() string {
	model, known := tiffModels[t.photometric]
	samples, bits := max(t.samples, len(t.bits), 1), t.bits
	if len(bits) == 0 {
		bits = []string{"1"}
	}
	odd := slices.IndexFunc(bits, func(b string) bool { return b != bits[0] || !slices.Contains(model.bits, b) })
	isJPEG := t.compression == oldJPEG || t.compression == newJPEG
	switch {
	case !known:
		return "TIFF in Lab or another rare colour space"
	case t.planar == separatePlanes && samples > 1:
		return "TIFF with its colours in separate planes"
	case t.photometric == inkColour && t.inkSet == otherInks:
		return "TIFF with other inks than CMYK"
	case samples == model.colours+1 && samples > model.most:
		return model.name + " TIFF with an alpha channel"
	case samples < model.colours || samples > model.most:
		return fmt.Sprintf("%d-channel %s TIFF", samples, model.name)
	case odd >= 0:
		return fmt.Sprintf("%s TIFF with %s-bit samples", model.name, bits[odd])
	case t.samples > 0 && len(bits) != t.samples:
		return "TIFF that does not give each channel's depth"
	case isJPEG && !model.asJPEG:
		return "JPEG-compressed " + model.name + " TIFF"
	case isJPEG && samples > model.colours:
		return "JPEG-compressed TIFF with an alpha channel"
	case t.photometric == lumaAndChroma && t.compression == oldJPEG:
		return "TIFF with old-style JPEG compression"
	case t.photometric == lumaAndChroma && !isJPEG:
		return "YCbCr TIFF without JPEG compression"
	case t.fillOrder == lowBitFirst && !t.isFax() && !isJPEG:
		return "TIFF with its bits in reverse order"
	}
	return ""
}
