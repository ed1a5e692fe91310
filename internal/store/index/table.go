package index

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/nearset-search/nearset/internal/store/document"
)

// Table refers to the object that holds a layer's segments and placement. A layer
// that an update leaves alone thus costs its manifest one line.
type Table struct {
	Ref
	Layer string `json:"layer"` // its ID
	Bytes int64  `json:"bytes"` // of its segments
}

// ID names the layer's entries. While it stays the same, so does every position in the layer.
func (l Layer) ID() string {
	var sums []byte
	for _, segment := range l {
		sums = append(sums, segment.Entries.SHA256...)
	}
	return document.Sum(sums)[:32]
}

func (l *placedLayer) encode() ([]byte, error) {
	segments, err := json.Marshal(l.segments)
	return encodeBlock([][]byte{segments, l.images.encode(), l.own.encode(), l.hidden.encode()}), err
}

func parseTable(data []byte) (*placedLayer, error) {
	var p placement
	sets := []*rowSet{&p.images, &p.own, &p.hidden}
	block, err := parseBlock(data)
	if err != nil || block.Len() != 1+len(sets) {
		return nil, errMalformed
	}
	var segments Layer
	if err := json.Unmarshal(block.At(0), &segments); err != nil {
		return nil, err
	}
	for i, set := range sets {
		if *set, err = parseRowSet(block.At(1 + i)); err != nil {
			return nil, err
		}
	}
	if p.own.count != p.images.count || p.images.end > segments.rows() {
		return nil, errMalformed
	}
	return newPlacedLayer(segments, p), nil
}

func (x Index) readTable(ctx context.Context, table Table) (*placedLayer, error) {
	data, err := x.ReadData(ctx, table.Ref)
	if err != nil {
		return nil, err
	}
	layer, err := parseTable(data)
	if err != nil {
		return nil, x.malformed(table.Ref, err)
	}
	return layer, nil
}

func (x Index) cachedTable(ctx context.Context, table Table) (*placedLayer, error) {
	return x.tables.Load(ctx, table.SHA256, func() (*placedLayer, error) { return x.readTable(ctx, table) })
}

// readTables returns the layers of a generation of format 2.
func (x Index) readTables(ctx context.Context, m Manifest) (stack, error) {
	layers := make(stack, len(m.Tables))
	return layers, inParallel(ctx, len(layers), func(ctx context.Context, i int) (err error) {
		layers[i], err = x.cachedTable(ctx, m.Tables[i])
		return err
	})
}

// placeFormat1 works out the placements that format 1 does not store, from all its entries.
func (x Index) placeFormat1(ctx context.Context, m Manifest) (layers stack, err error) {
	segments := slices.Concat(m.Layers...)
	err = inParallel(ctx, len(segments), func(ctx context.Context, i int) error {
		_, err := x.cachedBlock(ctx, segments[i].entries())
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, layer := range m.Layers {
		placed, err := x.place(ctx, layers, layer)
		if err != nil {
			return nil, err
		}
		layers = append(layers, placed)
	}
	return layers, nil
}

// withLayers returns a manifest with its Layers filled in, which the caller may not change.
func (x Index) withLayers(ctx context.Context, m Manifest) (Manifest, error) {
	if len(m.Tables) == 0 {
		return m, nil
	}
	layers, err := x.readTables(ctx, m)
	if err == nil {
		m.Layers = layers.layers()
	}
	return m, err
}
