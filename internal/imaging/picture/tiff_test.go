package picture

import (
	"slices"
	"strings"
	"testing"
)

// flatTIFF is one row of two equal pixels. Its further tags, from 284 on, come in order.
func flatTIFF(photometric, compression, bits uint16, pixel []byte, further ...uint16) []byte {
	const depths, pixels = 200, 220 // offsets
	samples := uint16(len(pixel)) / max(bits/8, 1)
	file := make([]byte, pixels)
	copy(file, directory(append([]uint16{
		256, 2, 257, 1, 258, bits, 259, compression, 262, photometric, 273, pixels, 277, samples, 279, 2 * uint16(len(pixel)),
	}, further...)...))
	entry := file[10+2*12:] // BitsPerSample, which has a value for each sample
	entry[4] = byte(samples)
	values := entry[8:]
	if samples > 2 {
		entry[8], values = depths, file[depths:]
	}
	for i := range samples {
		values[2*i] = byte(bits)
	}
	return slices.Concat(file, pixel, pixel)
}

func TestTIFFsThatWouldBeMisreadAreNamed(t *testing.T) {
	const plain, extraSamples, inkSet = 1, 338, 332
	pixel := func(n int) []byte { return make([]byte, n) }
	for want, data := range map[string][]byte{
		"grey TIFF with an alpha channel":            flatTIFF(blackIsZero, plain, 8, pixel(2), extraSamples, 2),
		"palette TIFF with an alpha channel":         flatTIFF(paletteColour, plain, 8, pixel(2), extraSamples, 2),
		"CMYK TIFF with an alpha channel":            flatTIFF(inkColour, plain, 8, pixel(5), extraSamples, 2),
		"3-channel grey TIFF":                        flatTIFF(blackIsZero, plain, 8, pixel(3)),
		"5-channel RGB TIFF":                         flatTIFF(rgbColour, plain, 8, pixel(5)),
		"CMYK TIFF with 1-bit samples":               flatTIFF(inkColour, plain, 1, pixel(4)),
		"TIFF with other inks than CMYK":             flatTIFF(inkColour, plain, 8, pixel(4), inkSet, otherInks),
		"JPEG-compressed CMYK TIFF":                  flatTIFF(inkColour, newJPEG, 8, pixel(4)),
		"JPEG-compressed inverted grey TIFF":         flatTIFF(whiteIsZero, newJPEG, 8, pixel(1)),
		"JPEG-compressed TIFF with an alpha channel": flatTIFF(rgbColour, newJPEG, 8, pixel(4), extraSamples, 2),
		"YCbCr TIFF without JPEG compression":        flatTIFF(lumaAndChroma, plain, 8, pixel(3)),
		"TIFF in Lab or another rare colour space":   flatTIFF(8, plain, 8, pixel(3)),
		"TIFF with its bits in reverse order":        directory(256, 8, 257, 8, 258, 8, 262, blackIsZero, 266, lowBitFirst),
	} {
		if _, err := Open(data); err == nil || !strings.HasPrefix(err.Error(), want+" is not supported") {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestFourthTIFFSampleMeansWhatItsTagSays(t *testing.T) {
	for _, c := range []struct {
		tag  []uint16
		want uint8
	}{{[]uint16{338, unspecified}, 100}, {[]uint16{338, 1}, 227}, {[]uint16{338, 2}, 177}, {nil, 177}} {
		for bits, pixel := range map[uint16][]byte{8: {100, 100, 100, 128}, 16: {100, 100, 100, 100, 100, 100, 128, 128}} {
			if got := mustLoad(t, flatTIFF(rgbColour, 1, bits, pixel, c.tag...), 2).G[1]; got != c.want {
				t.Errorf("%d bits, tag %v: level %d, want %d", bits, c.tag, got, c.want)
			}
		}
	}
}
