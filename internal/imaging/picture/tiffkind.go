package picture

import (
	"fmt"
	"image"
	"slices"
)

// Tags of TIFF 6.0 and DNG.
const (
	tagSubfileType  = 254
	tagBits         = 258
	tagCompression  = 259
	tagPhotometric  = 262
	tagFillOrder    = 266
	tagSamples      = 277
	tagRowsPerStrip = 278
	tagPlanar       = 284
	tagTileWidth    = 322
	tagTileHeight   = 323
	tagInkSet       = 332
	tagExtraSamples = 338
	tagDNGVersion   = 50706
)

// tags holds how a TIFF page is stored. A missing tag is zero.
type tags struct {
	subfileType, compression, photometric, planar, samples, rowsPerStrip int
	fillOrder, inkSet                                                    int
	bits                                                                 []int // of each sample
	extraSample                                                          *int  // what the first one past the colours means
	tile                                                                 image.Point
}

func readTags(d ifd) tags {
	t := tags{
		subfileType:  d.number(tagSubfileType),
		compression:  d.number(tagCompression),
		photometric:  d.number(tagPhotometric),
		planar:       d.number(tagPlanar),
		samples:      d.number(tagSamples),
		rowsPerStrip: d.number(tagRowsPerStrip),
		fillOrder:    d.number(tagFillOrder),
		inkSet:       d.number(tagInkSet),
		tile:         image.Pt(min(d.number(tagTileWidth), MaxPixels), min(d.number(tagTileHeight), MaxPixels)),
	}
	for _, bits := range d.numbers(tagBits) {
		t.bits = append(t.bits, int(bits))
	}
	if d.has(tagExtraSamples) {
		t.extraSample = new(d.number(tagExtraSamples))
	}
	return t
}

func (t tags) depths() []int {
	if len(t.bits) == 0 {
		return []int{1}
	}
	return t.bits
}

func (t tags) isJPEG() bool { return t.compression == oldJPEG || t.compression == newJPEG }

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
	bits          []int
	asJPEG        bool
}{
	whiteIsZero:   {"inverted grey", 1, 1, []int{1, 8, 16}, false},
	blackIsZero:   {"grey", 1, 1, []int{1, 8, 16}, true},
	rgbColour:     {"RGB", 3, 4, []int{8, 16}, true},
	paletteColour: {"palette", 1, 1, []int{1, 8}, false},
	inkColour:     {"CMYK", 4, 4, []int{8}, false},
	lumaAndChroma: {"YCbCr", 3, 3, []int{8}, true},
}

func (t tags) isFax() bool { return t.compression >= firstFax && t.compression <= lastFax }

// unreadKind names the kind of a TIFF file that the decoder would get wrong, if it is one.
func (t tags) unreadKind() string {
	model, known := tiffModels[t.photometric]
	samples := max(t.samples, len(t.bits), 1)
	bits := t.depths()
	odd := slices.IndexFunc(bits, func(b int) bool { return b != bits[0] || !slices.Contains(model.bits, b) })
	isJPEG := t.isJPEG()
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
		return fmt.Sprintf("%s TIFF with %d-bit samples", model.name, bits[odd])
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
