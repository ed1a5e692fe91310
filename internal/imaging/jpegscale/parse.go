package jpegscale

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"slices"
	"sync"
)

// Markers, from table B.1 of T.81.
const (
	markerTEM   = 0x01
	markerSOF0  = 0xc0 // baseline
	markerSOF1  = 0xc1 // extended sequential
	markerSOF2  = 0xc2 // progressive
	markerSOF3  = 0xc3 // lossless
	markerDHT   = 0xc4
	markerSOF5  = 0xc5 // to SOF7, hierarchical
	markerSOF7  = 0xc7
	markerSOF9  = 0xc9 // to SOF15, arithmetic coding
	markerSOF15 = 0xcf
	markerRST0  = 0xd0
	markerSOI   = 0xd8
	markerEOI   = 0xd9
	markerSOS   = 0xda
	markerDQT   = 0xdb
	markerDNL   = 0xdc
	markerDRI   = 0xdd
	markerAPP0  = 0xe0
	markerAPP14 = 0xee
	markerAPP15 = 0xef
	markerCOM   = 0xfe
	markerSOF55 = 0xf7 // JPEG-LS, from T.87
)

// Values of the Adobe segment's transform flag.
const (
	noAdobe       = -1
	adobeAsStored = 0
)

var (
	errFrame   = errors.New("bad frame header")
	errScan    = errors.New("bad scan header")
	errQuant   = errors.New("bad or missing quantisation table")
	errHuffman = errors.New("bad or missing Huffman table")
)

type parser struct {
	File
	rest    []byte
	quant   [4][]byte
	huffman [2][4][]byte // DC, then AC
	restart int
	jfif    bool
	adobe   int
}

// Parse reads the markers of a JPEG file and decodes nothing. It keeps data.
func Parse(data []byte) (*File, error) {
	p := parser{rest: data, huffman: typicalTables(), adobe: noAdobe}
	if err := p.segments(); err != nil {
		return nil, err
	}
	p.Model = p.model()
	return &p.File, nil
}

// typicalTables are those of Annex K, which Motion JPEG frames leave out and the
// standard encoder writes.
var typicalTables = sync.OnceValue(func() [2][4][]byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // to memory: cannot fail
	p := parser{rest: file.Bytes()}
	_ = p.segments()
	return p.huffman
})

func (p *parser) segments() error {
	for {
		before := p.rest
		marker, found := p.nextMarker()
		switch {
		case !found:
			return p.endEarly()
		case marker == markerEOI && !p.scanned():
			return ErrTruncated
		case marker == markerEOI:
			p.Trailer = p.rest
			return nil
		case !p.progressive && p.scanned() && !isMetadata(marker) && marker != markerDNL:
			p.Trailer = before // whatever follows is no part of the picture
			return nil
		case marker == markerSOI || marker == markerTEM:
			continue
		}
		if len(p.rest) < 2 {
			return p.endEarly()
		}
		length := max(2, int(binary.BigEndian.Uint16(p.rest)))
		if length > len(p.rest) {
			return p.endEarly()
		}
		body := p.rest[2:length]
		p.rest = p.rest[length:]
		if isMetadata(marker) {
			if len(p.Segments) == maxSegments {
				return errTooManySegments
			}
			p.Segments = append(p.Segments, Segment{marker, body})
		}
		if err := p.segment(marker, body); err != nil {
			return err
		}
	}
}

func isMetadata(marker byte) bool {
	return marker >= markerAPP0 && marker <= markerAPP15 || marker == markerCOM
}

// endEarly accepts a file without an end marker if its last scan has begun: in a
// progressive file, the one that brings the last coefficient to its last bit.
func (p *parser) endEarly() error {
	finished := 0
	for _, s := range p.scans {
		if s.shift == 0 {
			finished += len(s.members) * (s.last - s.first + 1)
		}
	}
	if !p.scanned() || finished < 64*len(p.components) {
		return ErrTruncated
	}
	p.Unfinished = true
	return nil
}

// scanned reports whether every component has had a scan.
func (p *parser) scanned() bool {
	return len(p.scans) > 0 && !slices.ContainsFunc(p.components, func(c component) bool { return c.quant == nil })
}

func isRestart(marker byte) bool { return marker&^7 == markerRST0 }

// nextMarker steps over stray bytes, which some cameras leave between segments.
func (p *parser) nextMarker() (marker byte, found bool) {
	at := markerIndex(p.rest)
	if at == len(p.rest) {
		return 0, false
	}
	marker, p.rest = p.rest[at+1], p.rest[at+2:]
	return marker, true
}

// markerIndex is where the first marker other than a restart begins, or len(data).
func markerIndex(data []byte) int {
	for at := 0; ; at++ {
		skip := bytes.IndexByte(data[at:], 0xff)
		at += skip
		if skip < 0 || at+1 == len(data) {
			return len(data)
		}
		if next := data[at+1]; next != 0 && next != 0xff && !isRestart(next) {
			return at
		}
	}
}

func (p *parser) segment(marker byte, body []byte) error {
	switch {
	case marker >= markerSOF0 && marker <= markerSOF2:
		p.progressive = marker == markerSOF2
		return p.frame(body)
	case marker == markerSOF3:
		return UnsupportedError("lossless JPEG")
	case marker >= markerSOF5 && marker <= markerSOF7:
		return UnsupportedError("hierarchical JPEG")
	case marker >= markerSOF9 && marker <= markerSOF15 && p.scans == nil:
		return UnsupportedError("arithmetic-coded JPEG")
	case marker == markerSOF55 && p.scans == nil:
		return UnsupportedError("JPEG-LS")
	case marker == markerDHT:
		return p.huffmanTables(body)
	case marker == markerDQT:
		return p.quantTables(body)
	case marker == markerSOS:
		return p.scan(body)
	case marker == markerDRI && len(body) >= 2:
		p.restart = int(binary.BigEndian.Uint16(body))
	case marker == markerAPP0 && bytes.HasPrefix(body, []byte("JFIF\x00")):
		p.jfif = true
	case marker == markerAPP14 && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
		p.adobe = int(body[11])
	}
	return nil
}

func (p *parser) frame(body []byte) error {
	if p.components != nil || len(body) < 6 || len(body) != 6+3*int(body[5]) {
		return errFrame
	}
	p.Size = image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])))
	count := body[5]
	switch {
	case body[0] == 12:
		return UnsupportedError("12-bit JPEG")
	case body[0] != 8 || count == 0 || p.Size.X == 0:
		return errFrame
	case p.Size.Y == 0:
		return UnsupportedError("JPEG that gives its height at the end")
	case count == 2 || count > 4:
		return UnsupportedError("JPEG with other than 1, 3 or 4 components")
	}
	for spec := range slices.Chunk(body[6:], 3) {
		c := component{id: spec[0], sampling: image.Pt(int(spec[1]>>4), int(spec[1]&15)), table: spec[2]}
		if !c.sampling.In(image.Rect(1, 1, 5, 5)) || c.table > 3 {
			return errFrame
		}
		p.mcu = image.Pt(max(p.mcu.X, c.sampling.X), max(p.mcu.Y, c.sampling.Y))
		p.components = append(p.components, c)
	}
	return nil
}

func (p *parser) quantTables(body []byte) error {
	for len(body) > 0 {
		wide, id := int(body[0]>>4), body[0]&15
		end := 1 + 64<<(wide&1)
		if wide > 1 || id > 3 || end > len(body) {
			return errQuant
		}
		p.quant[id], body = body[1:end], body[end:]
	}
	return nil
}

func (p *parser) huffmanTables(body []byte) error {
	for len(body) > 0 {
		class, id := body[0]>>4, body[0]&15
		if class > 1 || id > 3 || len(body) < 1+maxCodeBits {
			return errHuffman
		}
		end, free := 1+maxCodeBits, 1
		for _, count := range body[1:end] {
			end += int(count)
			free = 2*free - int(count)
		}
		if free < 0 || end > len(body) {
			return errHuffman
		}
		p.huffman[class][id], body = body[1:end], body[end:]
	}
	return nil
}

func (p *parser) scan(body []byte) error {
	if len(p.scans) == maxScans {
		return errTooManyScans
	}
	if len(body) < 6 || len(body) != 4+2*int(body[0]) {
		return errScan
	}
	specs, band := body[1:len(body)-3], body[len(body)-3:]
	s := scan{last: 63, restart: p.restart}
	if p.progressive {
		s.first = int(band[0])
		s.last = int(band[1])
		s.shift = uint(band[2] & 15)
		s.refines = band[2]>>4 != 0
		dc, ac := s.first == 0 && s.last == 0, s.first > 0 && s.first <= s.last && s.last < 64 && len(specs) == 2
		if !dc && !ac || s.shift > 13 {
			return errScan
		}
	}
	for spec := range slices.Chunk(specs, 2) {
		if err := p.addMember(&s, spec[0], spec[1]>>4, spec[1]&15); err != nil {
			return err
		}
	}
	end := markerIndex(p.rest)
	s.data, p.rest = p.rest[:end], p.rest[end:]
	// A DC coefficient takes a bit at least, so a tiny file cannot claim a huge size.
	if s.first == 0 && 8*len(s.data) < area(p.grid(&s)) {
		return ErrTruncated
	}
	p.scans = append(p.scans, s)
	return nil
}

func (p *parser) addMember(s *scan, id, dc, ac uint8) error {
	// Some encoders give every component the same id; each takes the first one free.
	i := 0
	for i < len(p.components) && (p.components[i].id != id || slices.ContainsFunc(s.members, func(m member) bool { return m.component == i })) {
		i++
	}
	if i == len(p.components) || dc > 3 || ac > 3 {
		return errScan
	}
	c := &p.components[i]
	if opens := s.first == 0 && !s.refines; opens != (c.quant == nil) {
		return errors.New("scans out of order")
	}
	if c.quant == nil {
		c.quant = p.quant[c.table]
		if c.quant == nil {
			return errQuant
		}
	}
	m := member{component: i, dc: p.huffman[0][dc], ac: p.huffman[1][ac]}
	if s.first == 0 && !s.refines && m.dc == nil || s.last > 0 && m.ac == nil {
		return errHuffman
	}
	s.members = append(s.members, m)
	return nil
}

// model follows JFIF, then Adobe's segment, then the components' names.
func (p *parser) model() Model {
	switch c := p.components; {
	case len(c) == 1:
		return Grey
	case len(c) == 4 && p.adobe > adobeAsStored:
		return YCCK
	case len(c) == 4:
		return CMYK
	case p.jfif:
		return YCbCr
	case p.adobe == adobeAsStored, p.adobe == noAdobe && c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B':
		return RGB
	}
	return YCbCr
}
