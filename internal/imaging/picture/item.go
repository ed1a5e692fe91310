package picture

import (
	"errors"
	"image"
	"slices"
)

// An item is an image in a HEIF file (ISO/IEC 23008-12), as HEIC and AVIF
// files are. Its own properties set it upright; by that standard EXIF does not.
type item struct {
	coded              image.Point
	crop               image.Rectangle // of the coded image
	orientation        orientation
	deep               bool // more than 8 bits to a sample
	matrix             matrix
	primaryAt, idBytes int   // where the file names its primary item
	alpha              *item // the image that holds its transparency, if any
	id                 int
}

// primaryItem reads the header of a HEIF file.
func primaryItem(data fields) (item, error) {
	// Some cameras append data of their own, which is no box.
	if top, err := data.boxes(); err != nil && slices.Contains([]string{"ftyp", "meta", "mdat"}, top[len(top)-1].kind) {
		return item{}, err
	}
	meta := data.child("meta")
	meta.versioned()
	primary := meta.child("pitm")
	idBytes, _ := primary.versioned()
	if len(primary) < idBytes {
		return item{}, errors.New("it has no primary image")
	}
	properties, references := itemProperties(meta.child("iprp")), itemReferences(meta.child("iref"))
	describe := func(id int) item {
		it := item{id: id, primaryAt: cap(data) - cap(primary), idBytes: idBytes, matrix: jfif}
		coded := properties[id]
		if grid := slices.IndexFunc(references, func(r reference) bool { return r.kind == "dimg" && r.from == id }); grid >= 0 {
			coded = properties[references[grid].to]
		}
		for _, property := range coded {
			it.applyCoding(property)
		}
		for _, property := range properties[id] {
			it.apply(property)
		}
		return it
	}
	named := primary
	it := describe(named.number(idBytes))
	if i := slices.IndexFunc(references, func(r reference) bool {
		return r.kind == "auxl" && r.to == it.id && slices.ContainsFunc(properties[r.from], isAlpha)
	}); i >= 0 {
		it.alpha = new(describe(references[i].from))
	}
	return it, nil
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

// A reference leads from a grid to its first tile ("dimg"), or from transparency,
// depth or the like to the image that it belongs to ("auxl").
type reference struct {
	kind     string
	from, to int
}

func itemReferences(iref fields) (references []reference) {
	idBytes, _ := iref.versioned()
	list, _ := iref.boxes()
	for _, b := range list {
		from, _, to := b.body.number(idBytes), b.body.number(2), b.body.number(idBytes)
		references = append(references, reference{b.kind, from, to})
	}
	return references
}

func isAlpha(property box) bool {
	return property.kind == "auxC" &&
		has(property.body, 4, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", "urn:mpeg:hevc:2015:auxid:1", "urn:mpeg:avc:2015:auxid:1")
}

// applyCoding takes in a decoder configuration, which in a grid is on the tiles.
func (it *item) applyCoding(property box) {
	f := property.body
	switch property.kind {
	case "hvcC":
		it.matrix = hevcMatrix(f)
		f.take(17)
		it.deep = f.number(1)&7 != 0
	case "av1C":
		f.take(2)
		it.deep = f.number(1)&0x40 != 0
	}
}

func (it *item) apply(property box) {
	f := property.body
	switch property.kind {
	case "ispe":
		f.versioned()
		it.coded = image.Pt(f.number(4), f.number(4))
		it.crop = image.Rectangle{Max: it.coded}
	case "colr":
		if string(f.take(4)) == "nclx" {
			f.take(4) // primaries and transfer curve
			it.matrix = codedMatrix(f.number(2), f.number(1)>>7 == 1)
		}
	case "clap":
		ratio := func() int { return int(int32(f.number(4))) / max(1, f.number(4)) }
		size := it.orientation.size(image.Pt(ratio(), ratio()))
		corner := it.coded.Sub(size).Div(2).Add(image.Pt(ratio(), ratio()))
		it.crop = image.Rectangle{corner, corner.Add(size)}.Intersect(it.crop)
	case "irot":
		for range f.number(1) & 3 {
			it.orientation = it.orientation.then(orientation{mirrorX: true, transpose: true}) // anticlockwise
		}
	case "imir":
		leftToRight := f.number(1)&1 == 1
		it.orientation = it.orientation.then(orientation{mirrorX: leftToRight, mirrorY: !leftToRight})
	}
}
