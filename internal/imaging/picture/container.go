package picture

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"time"
)

// A container is the table of contents of a HEIF file (ISO/IEC 23008-12), as HEIC and AVIF files are.
type container struct {
	data               fields
	primary            int
	primaryAt, idBytes int // where the file names its primary item
	ids                []int
	entries            map[int]itemEntry
	locations          map[int]itemLocation
	properties         map[int][]box
	forward, backward  map[reference][]int
}

type itemEntry struct {
	kind   string
	hidden bool
}

// An itemLocation lists the extents of an item's data, as the iloc box stores them.
type itemLocation struct {
	within                               fields
	base                                 int
	extents                              fields
	indexBytes, offsetBytes, lengthBytes int
}

// A reference leads from a grid to its tiles ("dimg"), or to an image from its thumbnail
// ("thmb") or from its transparency, depth or the like ("auxl").
type reference struct {
	kind string
	id   int
}

func readContainer(data fields) (*container, error) {
	// Some cameras append data of their own, which is no box.
	if top, err := data.boxes(); err != nil && slices.Contains([]string{"ftyp", "meta", "mdat"}, top[len(top)-1].kind) {
		return nil, err
	}
	meta := data.child("meta")
	meta.versioned()
	primary := meta.child("pitm")
	c := &container{data: data, properties: itemProperties(meta.child("iprp"))}
	c.idBytes, _ = primary.versioned()
	if len(primary) < c.idBytes {
		return nil, errors.New("it has no primary image")
	}
	c.primaryAt = cap(data) - cap(primary)
	c.primary = primary.number(c.idBytes)
	c.readEntries(meta.child("iinf"))
	c.readLocations(meta.child("iloc"), meta.child("idat"))
	c.readReferences(meta.child("iref"))
	return c, nil
}

func (c *container) readEntries(iinf fields) {
	countBytes, _ := iinf.versioned()
	iinf.take(countBytes)
	list, _ := iinf.boxes()
	c.entries = map[int]itemEntry{}
	for _, b := range list {
		version, flags := b.body.number(1), b.body.number(3)
		id := b.body.number(2 + 2*(version&1)) // version 2 or 3
		b.body.take(2)                         // protection
		c.ids = append(c.ids, id)
		c.entries[id] = itemEntry{kind: string(b.body.take(4)), hidden: flags&1 != 0}
	}
}

func (c *container) readLocations(iloc, idat fields) {
	version := iloc.number(4) >> 24
	sizes, idBytes := iloc.number(2), 2
	if version == 2 {
		idBytes = 4
	}
	c.locations = map[int]itemLocation{}
	for range min(iloc.number(idBytes), maxBoxes) {
		id := iloc.number(idBytes)
		l := itemLocation{within: c.data, offsetBytes: sizes >> 12, lengthBytes: sizes >> 8 & 15}
		if version > 0 {
			l.indexBytes = sizes & 15
			if method := iloc.number(2) & 15; method != 0 {
				l.within = idat
			}
		}
		iloc.take(2) // which file the data is in
		l.base = iloc.number(sizes >> 4 & 15)
		l.extents = iloc.take(iloc.number(2) * (l.indexBytes + l.offsetBytes + l.lengthBytes))
		c.locations[id] = l
	}
}

func (c *container) readReferences(iref fields) {
	idBytes, _ := iref.versioned()
	list, _ := iref.boxes()
	c.forward, c.backward = map[reference][]int{}, map[reference][]int{}
	total := 0
	for _, b := range list {
		from := reference{b.kind, b.body.number(idBytes)}
		b.body.take(2) // their count
		for ; len(b.body) > 0 && total < 4*maxBoxes; total++ {
			to := reference{b.kind, b.body.number(idBytes)}
			c.forward[from] = append(c.forward[from], to.id)
			c.backward[to] = append(c.backward[to], from.id)
		}
	}
}

func itemProperties(iprp fields) map[int][]box {
	all, _ := iprp.child("ipco").boxes()
	associations := iprp.child("ipma")
	idBytes, flags := associations.versioned()
	indexBytes := 1 + flags&1
	byItem := map[int][]box{}
	associations.take(4) // their count
	for total := 0; len(associations) > 0 && total < 8*maxBoxes; {
		id, count := associations.number(idBytes), associations.number(1)
		total += count + 1
		for range count {
			// The top bit marks a property as essential.
			if index := associations.number(indexBytes) &^ (1 << (8*indexBytes - 1)); index >= 1 && index <= len(all) {
				byItem[id] = append(byItem[id], all[index-1])
			}
		}
	}
	return byItem
}

// property is the body of an item's first property of a kind, or empty.
func (c *container) property(id int, kind string) fields {
	for _, property := range c.properties[id] {
		if property.kind == kind {
			return property.body
		}
	}
	return nil
}

func (c *container) targets(kind string, id int) []int { return c.forward[reference{kind, id}] }

func (c *container) sources(kind string, id int) []int { return c.backward[reference{kind, id}] }

// tiles lists the coded images that make up an image: those of its grid, or itself.
func (c *container) tiles(id int) []int {
	if tiles := c.targets("dimg", id); tiles != nil {
		return tiles
	}
	return []int{id}
}

// itemData returns the bytes of an item.
func (c *container) itemData(id int) (data fields, err error) {
	l := c.locations[id]
	for len(l.extents) > 0 {
		l.extents.take(l.indexBytes)
		start := l.base + l.extents.number(l.offsetBytes)
		length := l.extents.number(l.lengthBytes)
		if length == 0 {
			length = len(l.within) - start
		}
		if start < 0 || length < 0 || start > len(l.within) || length > len(l.within)-start || len(data)+length > len(c.data) {
			return nil, io.ErrUnexpectedEOF
		}
		if extent := l.within[start : start+length : start+length]; data == nil {
			data = extent
		} else {
			data = append(data, extent...)
		}
	}
	return data, nil
}

// topImages lists the images that a viewer offers, the primary one first.
func (c *container) topImages() []int {
	ids := []int{c.primary}
	for _, id := range c.ids {
		entry := c.entries[id]
		isImage := slices.Contains([]string{"hvc1", "av01", "grid", "iden", "iovl", "jpeg"}, entry.kind)
		serves := c.targets("thmb", id) != nil || c.targets("auxl", id) != nil || c.sources("dimg", id) != nil
		if isImage && !serves && !entry.hidden && id != c.primary {
			ids = append(ids, id)
		}
	}
	return ids
}

// sequenceDelays returns how long each frame of the file's first picture track is shown.
func (c *container) sequenceDelays() (delays []time.Duration) {
	tracks, _ := c.data.child("moov").boxes()
	for _, track := range tracks {
		media := track.body.child("mdia")
		if !has(media.child("hdlr"), 8, "pict", "vide") {
			continue
		}
		head := media.child("mdhd")
		head.take(8 << (head.number(4) >> 24 & 1)) // two dates
		perSecond := time.Duration(max(1, head.number(4)))
		runs := media.child("minf").child("stbl").child("stts")
		runs.take(8)
		for len(runs) > 0 {
			count := runs.number(4)
			delay := time.Duration(runs.number(4)) * time.Second / perSecond
			delays = append(delays, slices.Repeat([]time.Duration{delay}, min(count, maxFrames+1-len(delays)))...)
		}
		break
	}
	return delays
}

// showing copies the file under another major brand, with id as its primary item.
func (c *container) showing(id int, brand string) []byte {
	file := slices.Clone(c.data)
	copy(file[8:], brand)
	copy(file[c.primaryAt:], binary.BigEndian.AppendUint32(nil, uint32(id))[4-c.idBytes:])
	return file
}

// header describes the file by its primary image. The readers are for one image and for a track.
func (c *container) header(readItem func(id int) (header, error), readSequence func(first header) []frameHeader) (header, error) {
	h, err := readItem(c.primary)
	if err != nil {
		return header{}, err
	}
	h.describe = func(v *inventory) { v.addHEIF(c) }
	h.frames = func() (frames []frameHeader) {
		if len(c.sequenceDelays()) > 1 {
			return readSequence(h)
		}
		for _, id := range c.topImages() {
			image, err := readItem(id)
			frames = append(frames, frameHeader{header: image, err: err})
		}
		return frames
	}
	return h, nil
}

func (v *inventory) addHEIF(c *container) {
	primary := c.item(c.primary)
	v.Depth, v.Subsampling = primary.depth, primary.subsampling
	v.Transparent = primary.alpha != nil
	if primary.profile != nil {
		v.addProfile(primary.profile)
	} else {
		v.addCodedSpace(primary.space)
	}
	read := 0
	for _, id := range c.ids {
		if read > 2*len(c.data) { // items that share their bytes
			v.add(Payload, c.data)
			break
		}
		kind := c.entries[id].kind
		isMap := kind == "tmap" || c.targets("auxl", id) != nil && !slices.ContainsFunc(c.properties[id], isAlpha)
		switch {
		case isMap:
			read += v.addMap(c, id)
		case kind == "Exif" || kind == "mime":
			data, _ := c.itemData(id) // a broken item holds nothing
			read += len(data)
			v.addMetadataItem(kind, data)
		}
	}
	top, _ := c.data.boxes()
	for _, b := range top {
		if !slices.Contains([]string{"ftyp", "meta", "mdat", "moov", "free", "skip"}, b.kind) {
			v.addTrailer(b.body)
		}
	}
}

// addMap notes a gain or depth map, and returns its size.
func (v *inventory) addMap(c *container, id int) (size int) {
	for _, part := range c.tiles(id) {
		if part != c.primary && size <= len(c.data) {
			data, _ := c.itemData(part) // a broken item holds nothing
			v.add(Maps, data)
			size += len(data)
		}
	}
	return size
}

func (v *inventory) addMetadataItem(kind string, data fields) {
	if kind == "mime" {
		v.addXMP(data)
		return
	}
	data.take(data.number(4)) // up to the TIFF header
	v.addEXIF(firstIFD(data))
}
