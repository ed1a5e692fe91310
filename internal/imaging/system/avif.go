// Package system decodes with the machine's own libavif, where it is installed. It is many
// times faster than the decoder that is built in, which remains for other machines and
// for whatever libavif refuses.
package system

import (
	"image"
	"sync"
	"unsafe"
)

// avifImage is the start of the library's structure of that name, from version 0.11 to 1.x.
type avifImage struct {
	width, height, depth uint32
	format, fullRange    uint32
	_                    uint32
	planes               [3]unsafe.Pointer
	rowBytes             [3]uint32
	_                    uint32
	alpha                unsafe.Pointer
	alphaRowBytes        uint32
	_                    uint32
	premultiplied        uint32
	_                    [2]uintptr // the ICC profile
	_                    [2]uint16  // primaries and transfer curve
	matrix               uint16
}

type avifFunctions struct {
	createDecoder  func() uintptr
	destroyDecoder func(decoder uintptr)
	createImage    func() *avifImage
	destroyImage   func(img *avifImage)
	read           func(decoder uintptr, img *avifImage, data *byte, length uintptr) int32
}

// libavif loads the library at its first call, and returns nil if no version with this interface is installed.
var libavif = sync.OnceValue(func() *avifFunctions {
	f := new(avifFunctions)
	symbols := map[string]any{
		"avifDecoderCreate": &f.createDecoder, "avifDecoderDestroy": &f.destroyDecoder,
		"avifImageCreateEmpty": &f.createImage, "avifImageDestroy": &f.destroyImage,
		"avifDecoderReadMemory": &f.read,
	}
	for _, name := range []string{"libavif.so.16", "libavif.so.15", "/opt/homebrew/lib/libavif.16.dylib", "/usr/local/lib/libavif.16.dylib"} {
		if load(name, symbols) {
			return f
		}
	}
	return nil
})

// Planar is an image in Y, Cb and Cr, or in Y alone, with the high 8 bits of each sample.
type Planar struct {
	Planes      [][]uint8   // row by row, without gaps
	Alpha       []uint8     // nil if it is opaque
	Subsampling image.Point // pixels to a chroma sample
	Matrix      int         // its number in ITU-T H.273
	FullRange   bool
}

// avifSubsamplings are those of avifPixelFormat: 4:4:4, 4:2:2, 4:2:0 and grey.
var avifSubsamplings = map[uint32]image.Point{1: {1, 1}, 2: {2, 1}, 3: {2, 2}, 4: {1, 1}}

// AVIF decodes the primary image of a file, which is to have the given size, on one thread.
func AVIF(file []byte, size image.Point) (decoded Planar, ok bool) {
	const grey = 4
	lib := libavif()
	if lib == nil {
		return Planar{}, false
	}
	decoder, img := lib.createDecoder(), lib.createImage()
	defer lib.destroyDecoder(decoder)
	defer lib.destroyImage(img)
	if lib.read(decoder, img, &file[0], uintptr(len(file))) != 0 {
		return Planar{}, false
	}
	cell, known := avifSubsamplings[img.format]
	if !known || image.Pt(int(img.width), int(img.height)) != size || img.premultiplied != 0 {
		return Planar{}, false
	}
	decoded = Planar{Subsampling: cell, Matrix: int(img.matrix), FullRange: img.fullRange != 0}
	decoded.Planes = [][]uint8{img.copyPlane(img.planes[0], img.rowBytes[0], size)}
	if img.format != grey {
		chroma := image.Pt((size.X+cell.X-1)/cell.X, (size.Y+cell.Y-1)/cell.Y)
		for c := 1; c < 3; c++ {
			decoded.Planes = append(decoded.Planes, img.copyPlane(img.planes[c], img.rowBytes[c], chroma))
		}
	}
	if img.alpha != nil {
		decoded.Alpha = img.copyPlane(img.alpha, img.alphaRowBytes, size)
	}
	return decoded, true
}

func (img *avifImage) copyPlane(start unsafe.Pointer, rowBytes uint32, size image.Point) []uint8 {
	plane := make([]uint8, size.X*size.Y)
	shift := (img.depth - 8) & 7
	for y := range size.Y {
		row := plane[y*size.X:][:size.X]
		stored := unsafe.Add(start, y*int(rowBytes))
		if img.depth == 8 {
			copy(row, unsafe.Slice((*uint8)(stored), len(row)))
			continue
		}
		for x, v := range unsafe.Slice((*uint16)(stored), len(row)) {
			row[x] = uint8(v >> shift)
		}
	}
	return plane
}
