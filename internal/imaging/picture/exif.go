package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

const exifSignature = "Exif\x00\x00"

// Tags of EXIF 2.32 (CIPA DC-008), and of TIFF's extensions.
const (
	tagDescription      = 0x10e
	tagMake             = 0x10f
	tagModel            = 0x110
	tagSoftware         = 0x131
	tagModified         = 0x132
	tagArtist           = 0x13b
	tagXMP              = 0x2bc
	tagRating           = 0x4746
	tagCopyright        = 0x8298
	tagIPTC             = 0x83bb
	tagPhotoshop        = 0x8649
	tagCaptureDirectory = 0x8769
	tagProfile          = 0x8773
	tagGPSDirectory     = 0x8825
	tagGeoTiePoints     = 0x8482
	tagGeoTransform     = 0x85d8
	tagTaken            = 0x9003
	tagDigitised        = 0x9004
	tagTakenOffset      = 0x9011
	tagMakerNote        = 0x927c
	tagUserComment      = 0x9286
	tagTakenFraction    = 0x9291
	tagLayers           = 0x935c
	tagWindowsKeywords  = 0x9c9e
	tagLens             = 0xa434
)

var (
	exposureTags   = map[uint16]string{0x829a: "exposure", 0x829d: "aperture", 0x8827: "sensitivity", 0x920a: "focal length"}
	gpsMeasureTags = map[uint16]string{0x06: "altitude", 0x11: "direction"}
	// captureTextTags are the camera's owner, and the title and photographer of EXIF 3.0.
	captureTextTags = map[uint16]Metadata{0xa430: Credit, 0xa436: Caption, 0xa437: Credit}
	// windowsTags are the title, comment, author and subject that Explorer writes, in UTF-16.
	windowsTags = map[uint16]Metadata{0x9c9b: Caption, 0x9c9c: Caption, 0x9c9d: Credit, 0x9c9f: Caption}
)

func (d ifd) textBytes(tag uint16) []byte {
	text := d.bytes(tag)
	return text[:min(len(text), maxTextBytes)]
}

func (d ifd) text(tag uint16) string { return cleanText(string(d.textBytes(tag))) }

// addEXIF reads an EXIF block or the tags of a TIFF page.
func (v *inventory) addEXIF(d ifd) {
	v.addCamera(d.text(tagMake), d.text(tagModel))
	v.Software = cmp.Or(v.Software, shortText(d.text(tagSoftware)))
	v.addCapture(d.at(d.number(tagCaptureDirectory)))
	v.addTime(d.text(tagTaken)) // where TIFF/EP keeps it
	if d.has(tagMake) {
		v.created = cmp.Or(v.created, d.text(tagModified))
	}
	v.addGPS(d.at(d.number(tagGPSDirectory)))
	v.add(Place, d.bytes(tagGeoTiePoints))
	v.add(Place, d.bytes(tagGeoTransform))

	v.addComment(d.text(tagDescription))
	v.addText(Credit, d.text(tagArtist))
	v.addText(Credit, d.text(tagCopyright))
	v.addRating(strconv.Itoa(d.number(tagRating)))
	for tag, kind := range windowsTags {
		v.addText(kind, fromUTF16(d.textBytes(tag), binary.LittleEndian))
	}
	for keyword := range strings.SplitSeq(fromUTF16(d.textBytes(tagWindowsKeywords), binary.LittleEndian), ";") {
		v.addText(Keywords, keyword)
	}

	v.addXMP(d.bytes(tagXMP))
	v.addIPTC(d.bytes(tagIPTC))
	v.addPhotoshop(d.bytes(tagPhotoshop))
	v.addProfile(d.bytes(tagProfile))
	v.add(Payload, d.bytes(tagLayers))
}

func (v *inventory) addCamera(maker, model string) {
	v.addField(CaptureData, "make", maker)
	v.addField(CaptureData, "model", model)
	// Many models repeat the maker: "NIKON CORPORATION", "NIKON D90".
	brand, _, _ := strings.Cut(maker, " ")
	if !strings.HasPrefix(strings.ToLower(model), strings.ToLower(brand)) {
		model = maker + " " + model
	}
	v.Camera = cmp.Or(v.Camera, shortText(model))
}

func (v *inventory) addCapture(d ifd) {
	v.addTime(d.text(tagTaken))
	v.created = cmp.Or(d.text(tagDigitised), v.created)
	v.addField(CaptureTime, "zone", strings.Trim(d.text(tagTakenOffset), ": "))
	v.addField(CaptureTime, "fraction", strings.TrimRight(d.text(tagTakenFraction), "0"))
	v.addField(CaptureData, "lens", d.text(tagLens))
	for tag, name := range exposureTags {
		if values := d.numbers(tag); len(values) > 0 && values[0] != 0 {
			v.addField(CaptureData, name, fmt.Sprintf("%.3g", values[0]))
		}
	}
	for tag, kind := range captureTextTags {
		v.addText(kind, d.text(tag))
	}
	if d.has(tagMakerNote) {
		v.addText(CaptureData, "maker note") // its bytes change whenever a program moves it
	}
	comment := fields(d.textBytes(tagUserComment))
	if encoding := comment.take(8); bytes.HasPrefix(encoding, []byte("UNICODE")) {
		v.addComment(fromUTF16(comment, d.order))
	} else {
		v.addComment(string(comment))
	}
}

func (v *inventory) addGPS(d ifd) {
	const northOrSouth, latitude, eastOrWest, longitude = 1, 2, 3, 4
	v.addCoordinate("latitude", d.numbers(latitude), d.text(northOrSouth))
	v.addCoordinate("longitude", d.numbers(longitude), d.text(eastOrWest))
	for tag, name := range gpsMeasureTags {
		if values := d.numbers(tag); len(values) > 0 && values[0] != 0 {
			v.addField(Place, name, fmt.Sprintf("%.0f", values[0]))
		}
	}
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}
