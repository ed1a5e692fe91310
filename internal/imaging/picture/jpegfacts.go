package picture

import (
	"bytes"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/jpegscale"
)

// Markers of the JPEG segments that hold metadata.
const (
	markerJFIF      = 0xe0
	markerEXIF      = 0xe1 // and XMP
	markerProfile   = 0xe2 // and the index of an MPO
	markerPhotoshop = 0xed
	markerComment   = 0xfe
)

// segmentBodies returns what follows signature in the segments that have it.
func segmentBodies(file *jpegscale.File, marker byte, signature string) (bodies [][]byte) {
	for _, s := range file.Segments {
		if s.Marker == marker && has(s.Body, 0, signature) {
			bodies = append(bodies, s.Body[len(signature):])
		}
	}
	return bodies
}

func jpegOrientation(file *jpegscale.File) orientation {
	if blocks := segmentBodies(file, markerEXIF, exifSignature); blocks != nil {
		return firstIFD(blocks[0]).orientation()
	}
	return orientation{}
}

func (v *inventory) addJPEG(file *jpegscale.File, data []byte) {
	const xmp, moreXMP, profile, photoshop = nsBasic + "\x00", "http://ns.adobe.com/xmp/extension/", "ICC_PROFILE\x00", "Photoshop 3.0\x00"
	for _, step := range file.Steps() {
		v.Quantisation += float32(step) / 64
	}
	v.Subsampling = file.Subsampling()
	var profileParts, resources []byte
	for _, s := range file.Segments {
		switch {
		case s.Marker == markerEXIF && has(s.Body, 0, exifSignature):
			v.addEXIF(firstIFD(s.Body))
		case s.Marker == markerEXIF && has(s.Body, 0, xmp):
			v.addXMP(s.Body[len(xmp):])
		case s.Marker == markerEXIF && has(s.Body, 0, moreXMP):
			v.add(Payload, s.Body) // a depth map, an unedited picture, or long develop settings
		case s.Marker == markerProfile && has(s.Body, 0, profile):
			const numbering = 2
			profileParts = append(profileParts, s.Body[min(len(profile)+numbering, len(s.Body)):]...)
		case s.Marker == markerPhotoshop && has(s.Body, 0, photoshop):
			resources = append(resources, s.Body[len(photoshop):]...)
		case s.Marker == markerComment:
			v.addComment(string(s.Body))
		case s.Marker != markerJFIF:
			v.addUnknown(s.Body)
		}
	}
	v.addProfile(profileParts)
	v.addPhotoshop(resources)

	end := len(data) - len(file.Trailer)
	for _, extra := range extraImages(file, data) {
		v.addTrailer(data[end:max(end, extra.start)])
		end = max(end, extra.start+len(extra.data))
		if extra.role == mapImage {
			v.add(Maps, extra.data)
		}
	}
	v.addTrailer(data[end:])
}

// An extraImage is one after the first in a file of the Multi-Picture Format (CIPA DC-007).
type extraImage struct {
	start int
	data  []byte
	role  extraRole
}

type extraRole int

const (
	previewImage extraRole = iota
	frameImage
	mapImage
)

// extraImages lists those that are there, in order: editors often keep the index and drop the images.
func extraImages(file *jpegscale.File, data []byte) (images []extraImage) {
	const tagEntries, entryBytes = 0xb002, 16
	indexes := segmentBodies(file, markerProfile, "MPF\x00")
	if indexes == nil {
		return nil
	}
	index := firstIFD(indexes[0])
	origin := cap(data) - cap(indexes[0])
	for entries := index.bytes(tagEntries); len(entries) >= entryBytes; entries = entries[entryBytes:] {
		class := index.order.Uint32(entries) >> 16 & 0xff
		length := int(index.order.Uint32(entries[4:]))
		start := origin + int(index.order.Uint32(entries[8:]))
		if start >= len(data)-len(file.Trailer) && has(data, start, "\xff\xd8") {
			extra := data[start:min(start+length, len(data))]
			images = append(images, extraImage{start, extra, roleOf(class, extra)})
		}
	}
	slices.SortFunc(images, func(a, b extraImage) int { return a.start - b.start })
	return images
}

func roleOf(class uint32, extra []byte) extraRole {
	const preview, gainMap, headBytes = 1, 5, 4096
	if class == preview {
		return previewImage
	}
	// Most gain and depth maps leave their class undefined, and name themselves in their metadata.
	head := bytes.ToLower(extra[:min(len(extra), headBytes)])
	names := []string{"gainmap", "gain-map", "depthdata", ":aux:", "urn:iso:std:iso:ts:21496"}
	if class == gainMap || slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(head, []byte(name)) }) {
		return mapImage
	}
	return frameImage
}
