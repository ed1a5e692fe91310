package picture

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math/bits"

	"github.com/jsummers/gobmp"
)

func readBMP(data []byte) (header, error) {
	c, err := gobmp.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return header{}, err
	}
	h := wholeHeader(sizeOf(c), orientation{}, pixelBytes(c.ColorModel)*pixelsIn(sizeOf(c)), func() (image.Image, error) {
		img, err := gobmp.Decode(io.MultiReader(bytes.NewReader(data), cutOff{}))
		if rgba, ok := img.(*image.NRGBA); ok && err == nil {
			ignoreUnusedAlpha(rgba.Pix)
		}
		return img, err
	})
	h.describe = func(v *inventory) {
		const bitsAt = 28
		v.Coding = Lossless
		if palette, ok := c.ColorModel.(color.Palette); ok {
			v.Coding = Palette
			v.Depth = max(1, bits.Len(uint(len(palette)-1)))
		}
		v.Transparent = has(data, bitsAt, "\x10\x00", "\x20\x00")
	}
	return h, nil
}

// cutOff follows the data, as the decoder takes a plain EOF for the end of a
// run-length coded picture.
type cutOff struct{}

func (cutOff) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// ignoreUnusedAlpha does as browsers do with a file that declares alpha and leaves
// it zero everywhere.
func ignoreUnusedAlpha(pix []uint8) {
	for i := 3; i < len(pix); i += 4 {
		if pix[i] != 0 {
			return
		}
	}
	for i := 3; i < len(pix); i += 4 {
		pix[i] = 255
	}
}
