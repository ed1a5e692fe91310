package index

import (
	"cmp"
	"context"
	"slices"
)

const (
	// A compacted segment aims at these sizes, and never passes twice either.
	segmentRows  = 8192
	segmentBytes = 24 << 20

	// Each layer has more than layerRatio times the rows of all newer ones, so there
	// are few layers and a row is rewritten a logarithmic number of times.
	layerRatio = 4
)

// Merge rewrites the keys From ≤ key < To of several layers as one.
type Merge struct {
	From    string   `json:"from"`
	To      string   `json:"to"` // empty for no bound
	Columns []string `json:"columns"`
	Layers  []Layer  `json:"layers"`
	Bottom  bool     `json:"bottom"` // no older layer remains, so removals can be forgotten
}

// PlanCompaction chooses how many layers to keep, at most keepAtMost, and cuts the
// merging of the rest into pieces that can run anywhere, in key order.
func PlanCompaction(layers []Layer, columns []string, keepAtMost int) (keep int, merges []Merge) {
	keep = keepAtMost
	rows := slices.Concat(layers[keep:]...).rows()
	for keep > 0 && layers[keep-1].rows() <= layerRatio*rows {
		keep--
		rows += layers[keep].rows()
	}
	segments := slices.Concat(layers[keep:]...)
	slices.SortStableFunc(segments, func(a, b Segment) int { return cmp.Compare(a.First, b.First) })

	var load float64 // of the last merge, in segments' worth
	for i, segment := range segments {
		weight := max(float64(segment.Rows)/segmentRows, float64(segment.size())/segmentBytes)
		if i == 0 || (load >= 0.5 && load+weight > 1 && segment.First > segments[i-1].First) {
			if i > 0 {
				merges[len(merges)-1].To = segment.First
			}
			merges = append(merges, Merge{From: segment.First, Columns: columns, Bottom: keep == 0})
			load = 0
		}
		load += weight
	}
	for i := range merges {
		for _, layer := range layers[keep:] {
			if part := layer.within(merges[i].From, merges[i].To); len(part) > 0 {
				merges[i].Layers = append(merges[i].Layers, part)
			}
		}
	}
	return keep, merges
}

// within returns the segments that may hold a key with from ≤ key < to.
func (l Layer) within(from, to string) Layer {
	first := l.reaching(from)
	if to == "" {
		return l[first:]
	}
	end, _ := slices.BinarySearchFunc(l, to, func(s Segment, key string) int { return cmp.Compare(s.First, key) })
	return l[first:max(first, end)]
}

// Needless reports whether the merge would only copy its one segment.
func (m Merge) Needless() bool {
	if len(m.Layers) != 1 || len(m.Layers[0]) != 1 {
		return false
	}
	only := m.Layers[0][0]
	return only.First >= m.From && (m.To == "" || only.Last < m.To) && (!m.Bottom || only.Removals == 0)
}

// Memory estimates the bytes that the merge needs.
func (m Merge) Memory() (bytes int64) {
	for _, segment := range slices.Concat(m.Layers...) {
		bytes += 2 * segment.size()
	}
	return bytes
}

// Merge does one piece of a compaction.
func (x Index) Merge(ctx context.Context, m Merge) (Layer, error) {
	var refs []blockRef
	for _, segment := range slices.Concat(m.Layers...) {
		refs = append(refs, segment.entries())
		for _, id := range m.Columns {
			if ref, ok := segment.column(id); ok {
				refs = append(refs, ref)
			}
		}
	}
	blocks, err := readBlocks(ctx, refs, x.readBlock)
	if err != nil {
		return nil, err
	}

	var pieces [][]Row
	var bytes int
	c := newCursor(m.Layers, func(ref blockRef) (Block, error) { return blocks[ref.SHA256], nil })
	for range c.From(m.From) {
		row := Row{Entry: c.Entry()}
		if m.To != "" && row.Key >= m.To {
			break
		}
		if row.State == Removed && m.Bottom && !row.HoldsGiven() {
			continue
		}
		if len(pieces) == 0 || len(pieces[len(pieces)-1]) == 2*segmentRows || bytes > 2*segmentBytes {
			pieces = append(pieces, nil)
			bytes = 0
		}
		at := c.Location()
		row.Signatures = make([][]byte, len(m.Columns))
		for i, id := range m.Columns {
			if block, ok := at.Segment.Columns[id]; ok {
				row.Signatures[i] = blocks[block.SHA256].At(at.Row)
				bytes += len(row.Signatures[i])
			}
		}
		pieces[len(pieces)-1] = append(pieces[len(pieces)-1], row)
	}

	layer := make(Layer, len(pieces))
	for i, rows := range pieces {
		if layer[i], err = x.WriteSegment(ctx, m.Columns, rows); err != nil {
			return nil, err
		}
	}
	return layer, nil
}
