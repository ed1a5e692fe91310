package picture

import (
	"encoding/binary"
	"io"
)

// A box is the unit of an ISO base media file (ISO/IEC 14496-12), such as HEIC or AVIF.
type box struct {
	kind string
	body fields
}

// fields reads big-endian numbers off the front of a box. Past the end they are zero.
type fields []byte

func (f *fields) take(n int) fields {
	n = min(n, len(*f))
	taken := (*f)[:n]
	*f = (*f)[n:]
	return taken
}

func (f *fields) number(bytes int) (n int) {
	for _, b := range f.take(bytes) {
		n = n<<8 | int(b)
	}
	return n
}

// versioned reads the head of a full box, in which ids take 2 bytes at version 0 and 4 later.
func (f *fields) versioned() (idBytes, flags int) {
	idBytes = 2
	if f.number(1) > 0 {
		idBytes = 4
	}
	return idBytes, f.number(3)
}

// maxBoxes bounds the boxes in one box. A 200-megapixel photo has 800 tiles.
const maxBoxes = 1 << 15

// boxes lists the boxes in f. With an error, the last of them is cut short.
func (f fields) boxes() (list []box, err error) {
	for len(f) >= 8 && len(list) < maxBoxes {
		rest := len(f)
		size, kind := f.number(4), string(f.take(4))
		switch size {
		case 0:
			size = rest
		case 1:
			size = f.number(8)
		}
		head := rest - len(f)
		if size < head || size > rest {
			return append(list, box{kind, f}), io.ErrUnexpectedEOF
		}
		list = append(list, box{kind, f.take(size - head)})
	}
	return list, nil
}

// child is the body of the first box of a kind in f, or empty.
func (f fields) child(kind string) fields {
	list, _ := f.boxes()
	for _, b := range list {
		if b.kind == kind {
			return b.body
		}
	}
	return nil
}

// hasBrand reports whether data is an ISO base media file that claims one of the brands.
func hasBrand(data []byte, brands ...string) bool {
	if !has(data, 4, "ftyp") {
		return false
	}
	for at := 8; at < int(min(binary.BigEndian.Uint32(data), 256)); at += 4 {
		if has(data, at, brands...) {
			return true
		}
	}
	return false
}
