// Package specimen makes the files that tests of duplicates need: pictures as people
// save them, and pairs that differ in very little.
package specimen

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"

	"golang.org/x/image/draw"
)

// must stops at an error in encoding or decoding what this package has drawn.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// JPEG encodes a picture at a quality from 1 to 100.
func JPEG(img image.Image, quality int) []byte {
	var file bytes.Buffer
	must(jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}))
	return file.Bytes()
}

// PNG encodes a picture.
func PNG(img image.Image) []byte { return PNGAt(img, png.BestSpeed) }

// PNGAt encodes a picture with some effort, which changes the bytes and not the pixels.
func PNGAt(img image.Image, level png.CompressionLevel) []byte {
	var file bytes.Buffer
	must((&png.Encoder{CompressionLevel: level}).Encode(&file, img))
	return file.Bytes()
}

// GIF encodes frames in the 216 colours of the web's palette.
func GIF(frames ...image.Image) []byte {
	var animation gif.GIF
	for _, frame := range frames {
		reduced := image.NewPaletted(frame.Bounds(), palette.WebSafe)
		for y := range reduced.Rect.Dy() {
			for x := range reduced.Rect.Dx() {
				r, g, b, _ := frame.At(x, y).RGBA()
				level := func(v uint32) uint8 { return uint8((v*5 + 0x7fff) / 0xffff) }
				reduced.SetColorIndex(x, y, 36*level(r)+6*level(g)+level(b))
			}
		}
		animation.Image = append(animation.Image, reduced)
		animation.Delay = append(animation.Delay, 10)
	}
	var file bytes.Buffer
	must(gif.EncodeAll(&file, &animation))
	return file.Bytes()
}

// TIFF encodes pages in uncompressed grey.
func TIFF(pages ...image.Image) []byte {
	le := binary.LittleEndian
	file := []byte("II*\x00\x00\x00\x00\x00")
	link := 4 // where the next directory's offset goes
	for _, page := range pages {
		grey := image.NewGray(page.Bounds())
		draw.Draw(grey, grey.Rect, page, grey.Rect.Min, draw.Src)
		pixels := len(file)
		file = append(file, grey.Pix...)
		le.PutUint32(file[link:], uint32(len(file)))
		fields := [][2]int{
			{256, grey.Rect.Dx()}, {257, grey.Rect.Dy()}, {258, 8}, {259, 1}, {262, 1}, {273, pixels}, {278, grey.Rect.Dy()}, {279, len(grey.Pix)},
		}
		file = le.AppendUint16(file, uint16(len(fields)))
		for _, field := range fields {
			const long = 4
			file = appendField(file, field[0], long, 1, field[1])
		}
		link = len(file)
		file = le.AppendUint32(file, 0)
	}
	return file
}

func appendField(file []byte, tag, kind, count, value int) []byte {
	le := binary.LittleEndian
	file = le.AppendUint16(le.AppendUint16(file, uint16(tag)), uint16(kind))
	return le.AppendUint32(le.AppendUint32(file, uint32(count)), uint32(value))
}

// Decode reads a file that this package has made.
func Decode(file []byte) image.Image {
	img, _, err := image.Decode(bytes.NewReader(file))
	must(err)
	return img
}

// TakenAt gives a JPEG the capture time of a camera, written as "2023:07:14 15:30:00".
func TakenAt(file []byte, when string) []byte {
	const (
		exifDirectory, dateTimeOriginal = 0x8769, 0x9003
		ascii, long                     = 2, 4
		directorySize                   = 2 + 12 + 4 // with one field
	)
	exif := []byte("II*\x00\x08\x00\x00\x00")
	directory := func(tag, kind, count int) {
		next := len(exif) + directorySize
		exif = append(appendField(append(exif, 1, 0), tag, kind, count, next), 0, 0, 0, 0)
	}
	directory(exifDirectory, long, 1)
	directory(dateTimeOriginal, ascii, len(when)+1)
	return withSegment(file, 0xe1, slices.Concat([]byte("Exif\x00\x00"), exif, []byte(when), []byte{0}))
}

// Commented gives a JPEG a comment.
func Commented(file []byte, comment string) []byte { return withSegment(file, 0xfe, []byte(comment)) }

func withSegment(file []byte, marker byte, body []byte) []byte {
	header := binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2))
	return slices.Concat(file[:2], header, body, file[2:])
}
