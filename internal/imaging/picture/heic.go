package picture

import (
	"errors"
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/hevc"
)

var errBadGrid = errors.New("its tiles do not fit its size")

// readHEIC reads the primary image.
func readHEIC(data []byte) (header, error) {
	c, err := readContainer(data)
	if err != nil {
		return header{}, err
	}
	h, err := c.header(c.readHEICItem, c.readHEICSequence)
	if err != nil {
		return header{}, err
	}
	h.source = c.withThumbnail(h.source) // the frames keep their own sources
	return h, nil
}

// readHEICSequence lists the frames of a track. Only the first is decoded: the others are coded as video.
func (c *container) readHEICSequence(first header) []frameHeader {
	frames := slices.Repeat([]frameHeader{{err: unsupported("HEVC video")}}, len(c.sequenceDelays()))
	frames[0] = frameHeader{header: first}
	return frames
}

func (c *container) readHEICItem(id int) (header, error) {
	it := c.item(id)
	colour, err := c.grid(it)
	if err != nil {
		return header{}, err
	}
	memory := colour.memory()
	var alpha *grid
	if it.alpha != nil {
		if alpha, err = c.grid(*it.alpha); err != nil {
			return header{}, err
		}
		memory += alpha.memory() + 4*pixelsIn(it.coded)
	}
	return header{stored: it.crop.Size(), orientation: it.orientation, source: &whole{bytes: memory, decode: func() (raster, error) {
		img, err := colour.decode()
		if err != nil {
			return raster{}, err
		}
		if alpha != nil {
			mask, err := alpha.decode()
			if err != nil {
				return raster{}, err
			}
			img.alpha = make([]uint8, pixelsIn(img.size))
			mask.layer(0, img.size).resample(image.Rectangle{Max: img.size}, img.size, img.alpha)
		}
		return img.raster(it.crop), nil
	}}}, nil
}

// A grid is an image that is coded in tiles of one size, which may overhang it. Most
// phones use tiles of 512 pixels; other images are one tile.
type grid struct {
	item
	file     *container
	tiles    []int
	columns  int
	tileSize image.Point
}

func (c *container) grid(it item) (*grid, error) {
	g := &grid{item: it, file: c, tiles: c.tiles(it.id), columns: 1}
	tile := c.plainItem(g.tiles[0])
	g.tileSize = tile.coded
	switch kind := c.entries[it.id].kind; {
	case c.entries[tile.id].kind != "hvc1":
		return nil, unsupported("HEIC whose picture is not coded in HEVC")
	case kind == "grid":
		layout, err := c.itemData(it.id)
		if err != nil {
			return nil, err
		}
		layout.take(3)
		g.columns += layout.number(1)
	case kind != "hvc1" && (kind != "iden" || tile.orientation != orientation{} || tile.crop.Size() != tile.coded):
		return nil, unsupported("HEIC that is composed of other images")
	}
	if err := checkPixels(it.coded); err != nil {
		return nil, err
	}
	if checkPixels(g.tileSize) != nil || len(g.tiles)%g.columns != 0 || samplesOver(it.coded, g.tileSize) != image.Pt(g.columns, len(g.tiles)/g.columns) {
		return nil, errBadGrid
	}
	return g, nil
}

func (g *grid) memory() int64 {
	samples := pixelsIn(g.coded) + 2*pixelsIn(samplesOver(g.coded, g.subsampling))
	return samples + hevc.Memory(g.tileSize, g.subsampling, 2*len(g.file.data))
}

// area is the part of the image that a tile covers.
func (g *grid) area(tile int) image.Rectangle {
	corner := image.Pt(tile%g.columns*g.tileSize.X, tile/g.columns*g.tileSize.Y)
	return image.Rectangle{corner, corner.Add(g.tileSize)}.Intersect(image.Rectangle{Max: g.coded})
}

func (g *grid) decode() (*planar, error) {
	img := &planar{size: g.coded}
	decoder := new(hevc.Decoder)
	for tile := range g.tiles {
		if err := g.decodeTile(decoder, tile, img, g.area(tile)); err != nil {
			return nil, err
		}
	}
	return img, nil
}

// decodeTile fills an area of img. The first tile says how img is laid out.
func (g *grid) decodeTile(decoder *hevc.Decoder, tile int, img *planar, area image.Rectangle) error {
	id := g.tiles[tile]
	data, err := g.file.itemData(id)
	if err != nil {
		return err
	}
	decoded, err := decoder.Decode(g.file.property(id, "hvcC"), data, g.tileSize, g.subsampling)
	if err != nil {
		return err
	}
	if img.planes == nil {
		img.subsampling = decoded.Subsampling
		img.colours = colourCoding{decoded.Matrix, decoded.FullRange}
		if g.colours != nil {
			img.colours = *g.colours
		}
		for c := range decoded.Planes {
			img.planes = append(img.planes, make([]uint8, pixelsIn(samplesOver(img.size, img.cell(c)))))
		}
	}
	if len(decoded.Planes) != len(img.planes) || decoded.Subsampling != img.subsampling || decoded.Size.X < area.Dx() || decoded.Size.Y < area.Dy() {
		return errBadGrid
	}
	for c, plane := range decoded.Planes {
		cell := img.cell(c)
		corner := samplesOver(area.Min, cell)
		stride := samplesOver(img.size, cell).X
		size := samplesOver(area.Max, cell).Sub(corner)
		for y := range size.Y {
			copy(img.planes[c][(corner.Y+y)*stride+corner.X:][:size.X], plane.Pix[y*plane.Stride:])
		}
	}
	return nil
}
