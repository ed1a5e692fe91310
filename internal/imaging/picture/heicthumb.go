package picture

import (
	"image"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/hevc"
)

// thumbnailed is the source for a tiled HEIC with a thumbnail, as an iPhone writes. The
// thumbnail serves the sides that it has the pixels for, if a tile of the picture agrees with it.
type thumbnailed struct {
	source
	picture, thumbnail *grid

	checked   bool
	confirmed *planar // the decoded thumbnail, or nil if it is of something else
}

// withThumbnail returns full unless the primary image has a thumbnail that could stand for it.
func (c *container) withThumbnail(full source) source {
	const fewestTiles = 4 // for the check to cost much less than the picture
	picture, err := c.grid(c.item(c.primary))
	if err != nil || picture.alpha != nil || len(picture.tiles) < fewestTiles || picture.crop.Size() != picture.coded {
		return full
	}
	for _, id := range c.sources("thmb", c.primary) {
		thumbnail, err := c.grid(c.item(id))
		if err == nil && thumbnail.isReductionOf(picture.item) {
			return &thumbnailed{source: full, picture: picture, thumbnail: thumbnail}
		}
	}
	return full
}

func (it item) isReductionOf(picture item) bool {
	size := it.crop.Size()
	off := fit(picture.coded, max(size.X, size.Y)).Sub(size)
	sameShape := off.In(image.Rect(-1, -1, 2, 2)) && size == it.coded
	return sameShape && 2*size.X <= picture.coded.X && it.orientation == picture.orientation
}

func (s *thumbnailed) suffices(part image.Rectangle, side int) bool {
	longer := func(size image.Point) int { return max(size.X, size.Y) }
	// It may be enlarged by a fifth, so that an iPhone's 320 pixels serve a fingerprint, which works at half of its 384.
	return 6*longer(part.Size())*longer(s.thumbnail.coded) >= 5*side*longer(s.picture.coded)
}

func (s *thumbnailed) raster(part image.Rectangle, side int) (raster, error) {
	if s.suffices(part, side) {
		if !s.checked {
			s.confirmed = s.confirm()
			s.checked = true
		}
		if s.confirmed != nil {
			return s.confirmed.opaque(s.picture.coded, s.picture.crop), nil
		}
	}
	return s.source.raster(part, side)
}

func (s *thumbnailed) memory(part image.Rectangle, side int) int64 {
	return s.source.memory(part, side) + s.thumbnail.memory() + 3*pixelsIn(s.picture.tileSize)
}

const (
	checkSide     = 8 // cells along a tile's side in the comparison
	leastContrast = 4 // in levels: a flat tile would agree with too many pictures
)

// confirm decodes the tile in which the thumbnail shows the most, and returns the thumbnail if they agree.
func (s *thumbnailed) confirm() *planar {
	thumbnail, err := s.thumbnail.decode()
	if err != nil {
		return nil
	}
	small := thumbnail.opaque(s.picture.coded, s.picture.crop)
	cells := image.Pt(checkSide, checkSide)
	chosen, most := 0, 0.0
	var expected *Picture
	for tile := range s.picture.tiles {
		area := s.picture.area(tile)
		shown := small.picture(area, cells)
		if score := contrast(shown.Grey()) * float64(pixelsIn(area.Size())) / float64(pixelsIn(s.picture.tileSize)); score > most {
			chosen, most, expected = tile, score, shown
		}
	}
	if most < leastContrast {
		return nil
	}
	area := image.Rectangle{Max: s.picture.area(chosen).Size()}
	tile := &planar{size: area.Max}
	if s.picture.decodeTile(new(hevc.Decoder), chosen, tile, area) != nil || !agree(expected, tile.raster(area).picture(area, cells)) {
		return nil
	}
	return thumbnail
}

// contrast is the mean distance of levels from their median.
func contrast(levels []uint8) float64 {
	median, total := slices.Sorted(slices.Values(levels))[len(levels)/2], 0
	for _, level := range levels {
		total += int(max(level, median) - min(level, median))
	}
	return float64(total) / float64(len(levels))
}

// agree allows for a thumbnail that lies a fraction of a pixel off, as an iPhone's does: that
// moves each level by a part of the contrast, and the mean of each colour by less.
func agree(a, b *Picture) bool {
	spread := contrast(a.Grey())
	for _, planes := range [][2][]uint8{{a.R, b.R}, {a.G, b.G}, {a.B, b.B}} {
		var bias, mean, worst float64
		for i, level := range planes[0] {
			off := float64(level) - float64(planes[1][i])
			bias += off / float64(len(a.R))
			mean += math.Abs(off) / float64(len(a.R))
			worst = max(worst, math.Abs(off))
		}
		if math.Abs(bias) > 2+spread/8 || mean > 2+spread/4 || worst > 12+spread {
			return false
		}
	}
	return true
}
