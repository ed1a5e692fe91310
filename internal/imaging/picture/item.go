package picture

import (
	"image"
	"slices"
)

// An item is an image in a HEIF file. Its own properties set it upright; by that
// standard EXIF does not.
type item struct {
	id          int
	coded       image.Point
	crop        image.Rectangle // of the coded image
	orientation orientation
	depth       int
	subsampling image.Point
	colours     *colourCoding // nil if only the coded data says
	profile     []byte
	space       codedSpace
	alpha       *item // the image that holds its transparency, if any
}

// item describes an image of the file, with its transparency.
func (c *container) item(id int) item {
	it := c.plainItem(id)
	for _, auxiliary := range c.sources("auxl", id) {
		if slices.ContainsFunc(c.properties[auxiliary], isAlpha) {
			it.alpha = new(c.plainItem(auxiliary))
			break
		}
	}
	return it
}

func (c *container) plainItem(id int) item {
	it := item{id: id, depth: 8, subsampling: image.Pt(1, 1)}
	for _, property := range c.properties[c.tiles(id)[0]] {
		it.applyCoding(property)
	}
	for _, property := range c.properties[id] {
		it.apply(property)
	}
	return it
}

func isAlpha(property box) bool {
	return property.kind == "auxC" &&
		has(property.body, 4, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", "urn:mpeg:hevc:2015:auxid:1", "urn:mpeg:avc:2015:auxid:1")
}

// applyCoding takes in a decoder configuration or a colour space, which in a grid are on the tiles.
func (it *item) applyCoding(property box) {
	f := property.body
	switch property.kind {
	case "hvcC":
		f.take(16)
		it.subsampling = [...]image.Point{{1, 1}, {2, 2}, {2, 1}, {1, 1}}[f.number(1)&3]
		it.depth = 8 + f.number(1)&7
	case "colr":
		if string(f.take(4)) == "nclx" {
			it.space = codedSpace{primaries: f.number(2), curve: f.number(2)}
		} else {
			it.profile = f
		}
	case "av1C":
		f.take(2)
		flags := f.number(1)
		it.depth = 8 + 2*(flags>>6&1) + 2*(flags>>5&1)
		if grey := flags&0x10 != 0; !grey {
			it.subsampling = image.Pt(1+flags>>3&1, 1+flags>>2&1)
		}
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
		it.applyCoding(property)
		if string(f.take(4)) == "nclx" {
			f.take(4) // the space
			it.colours = &colourCoding{matrix: f.number(2), fullRange: f.number(1)>>7 == 1}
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
