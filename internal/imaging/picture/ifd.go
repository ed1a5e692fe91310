package picture

import (
	"bytes"
	"encoding/binary"
)

// An ifd is an image file directory (TIFF 6.0, section 2): the tags of a TIFF page,
// an EXIF block or an MPO index. What is broken in it reads as missing, because
// broken metadata never costs the image.
type ifd struct {
	file    []byte // where offsets count from
	order   binary.ByteOrder
	offset  int
	entries []byte
	next    int // the offset of the following directory, or 0
}

const ifdEntryBytes = 12

// ifdTypeBytes is the size of one value of each field type.
var ifdTypeBytes = [...]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4}

func firstIFD(file []byte) ifd {
	file = bytes.TrimPrefix(file, []byte(exifSignature)) // copied from a JPEG by many writers
	d := ifd{file: file, order: binary.LittleEndian}
	if len(file) < 8 || !has(file, 0, "II", "MM") {
		return d
	}
	if file[0] == 'M' {
		d.order = binary.BigEndian
	}
	return d.at(int(d.order.Uint32(file[4:])))
}

// at reads another directory of the same file.
func (d ifd) at(offset int) ifd {
	found := ifd{file: d.file, order: d.order, offset: offset}
	if offset < 8 || offset+2 > len(d.file) {
		return found
	}
	rest := d.file[offset+2:]
	length := ifdEntryBytes * int(d.order.Uint16(d.file[offset:]))
	found.entries = rest[:min(length, len(rest))]
	if length+4 <= len(rest) {
		found.next = int(d.order.Uint32(rest[length:]))
	}
	return found
}

// field returns the values of a tag as stored, and the size of each: 0 if the tag is missing.
func (d ifd) field(tag uint16) (values []byte, size int) {
	for entry := d.entries; len(entry) >= ifdEntryBytes; entry = entry[ifdEntryBytes:] {
		kind := int(d.order.Uint16(entry[2:]))
		if d.order.Uint16(entry) != tag || kind >= len(ifdTypeBytes) {
			continue
		}
		size = ifdTypeBytes[kind]
		length := size * int(d.order.Uint32(entry[4:]))
		if length <= 4 {
			return entry[8:][:length], size
		}
		if offset := int(d.order.Uint32(entry[8:])); offset+length <= len(d.file) {
			return d.file[offset:][:length], size
		}
	}
	return nil, 0
}

func (d ifd) has(tag uint16) bool {
	_, size := d.field(tag)
	return size > 0
}

func (d ifd) bytes(tag uint16) []byte {
	values, _ := d.field(tag)
	return values
}

// numbers returns the first values of a tag that holds unsigned integers or fractions.
func (d ifd) numbers(tag uint16) (numbers []float64) {
	const most = 16
	values, size := d.field(tag)
	for ; len(values) > 0 && len(numbers) < most; values = values[size:] {
		switch size {
		case 1:
			numbers = append(numbers, float64(values[0]))
		case 2:
			numbers = append(numbers, float64(d.order.Uint16(values)))
		case 4:
			numbers = append(numbers, float64(d.order.Uint32(values)))
		default:
			numbers = append(numbers, float64(d.order.Uint32(values))/float64(max(1, d.order.Uint32(values[4:]))))
		}
	}
	return numbers
}

// number is the first value of a tag, or 0.
func (d ifd) number(tag uint16) int {
	if numbers := d.numbers(tag); len(numbers) > 0 {
		return int(numbers[0])
	}
	return 0
}

func (d ifd) orientation() orientation {
	const tagOrientation = 0x112
	if code := d.number(tagOrientation); code < len(exifOrientations) {
		return exifOrientations[code]
	}
	return orientation{}
}
