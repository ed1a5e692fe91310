package picture

import (
	"bytes"
	"fmt"
	"image"
	"strings"

	"github.com/bep/imagemeta"
)

// tags holds what matters here of a TIFF or EXIF directory. A missing tag is zero.
type tags struct {
	orientation orientation

	subfileType, compression, photometric, planar, samples, rowsPerStrip int
	fillOrder, inkSet                                                    int
	bits                                                                 []string // of each sample
	extraSample                                                          *int     // what the first one past the colours means
	tile                                                                 image.Point
	camera, dng                                                          bool
}

// readTags reads the first directory as far as it can: broken metadata never costs
// the image.
func readTags(data []byte, format imagemeta.ImageFormat) tags {
	var t tags
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:               bytes.NewReader(data),
		ImageFormat:     format,
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			t.set(tag)
			return nil
		},
	})
	return t
}

func (t *tags) set(tag imagemeta.TagInfo) {
	var n int
	switch v := tag.Value.(type) {
	case uint16:
		n = int(v)
	case uint32:
		n = int(v)
	}
	switch tag.Tag {
	case "Orientation":
		if n < len(exifOrientations) {
			t.orientation = exifOrientations[n]
		}
	case "SubfileType":
		t.subfileType = n
	case "Compression":
		t.compression = n
	case "PhotometricInterpretation":
		t.photometric = n
	case "PlanarConfiguration":
		t.planar = n
	case "SamplesPerPixel":
		t.samples = n
	case "BitsPerSample":
		t.bits = strings.Fields(fmt.Sprint(tag.Value))
	case "ExtraSamples":
		t.extraSample = &n
	case "FillOrder":
		t.fillOrder = n
	case "InkSet":
		t.inkSet = n
	case "RowsPerStrip":
		t.rowsPerStrip = n
	case "TileWidth":
		t.tile.X = min(n, MaxPixels)
	case "TileLength":
		t.tile.Y = min(n, MaxPixels)
	case "Make":
		t.camera = true
	case "DNGVersion":
		t.dng = true
	}
}

func exifOrientation(data []byte, format imagemeta.ImageFormat) orientation {
	return readTags(data, format).orientation
}
