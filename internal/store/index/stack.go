package index

import (
	"context"
	"slices"
	"sort"
)

// placement says how a layer changes the rows of the layers below it. It is all that a
// reader needs, to get from a row to its values without reading a key. It holds for as
// long as the layer lasts, because a compaction never leaves a layer above its output.
type placement struct {
	images rowSet // the positions in the layer that are images
	own    rowSet // the rows of those images, among this layer and the ones below
	hidden rowSet // the rows, among the layers below, whose keys this layer has too
}

// placedLayer is a layer, ready for reading. Its positions number its entries from 0.
type placedLayer struct {
	placement
	segments Layer
	starts   []uint32 // the position of each segment's first entry
}

func newPlacedLayer(segments Layer, p placement) *placedLayer {
	layer := &placedLayer{placement: p, segments: segments}
	position := 0
	for _, segment := range segments {
		layer.starts = append(layer.starts, uint32(position))
		position += segment.Rows
	}
	return layer
}

func (l *placedLayer) size() int64 {
	const segmentBytes = 2 << 10
	return l.images.size() + l.own.size() + l.hidden.size() + l.runBytes() + segmentBytes*int64(len(l.segments))
}

// positionOf is the position of a row of a segment, or the end of the layer after the last.
func (l *placedLayer) positionOf(segment, row int) int {
	if segment == len(l.segments) {
		return l.images.end
	}
	return int(l.starts[segment]) + row
}

// stack is the layers of a generation, the oldest first. Its rows number the images
// that no newer entry hides, from 0, in key order.
type stack []*placedLayer

func (s stack) layers() []Layer {
	layers := make([]Layer, len(s))
	for i, layer := range s {
		layers[i] = layer.segments
	}
	return layers
}

func (s stack) rows() (rows int) {
	for _, layer := range s {
		rows += layer.own.count - layer.hidden.count
	}
	return rows
}

// rowsBefore counts the rows that come before a position in each layer.
func (s stack) rowsBefore(position func(layer int) int) (rows int) {
	for i, layer := range s {
		rows += layer.images.below(position(i)) - layer.hidden.below(rows)
	}
	return rows
}

// rowOf returns the row of a position in a layer, unless that is no image or is hidden.
func (s stack) rowOf(layer, position int) (row int, live bool) {
	n, isImage, _ := s[layer].images.lookUp(position, new(int))
	if !isImage {
		return 0, false
	}
	row, _ = s[layer].own.member(n, new(int))
	for _, above := range s[layer+1:] {
		hiddenBelow, hidden, _ := above.hidden.lookUp(row, new(int))
		if hidden {
			return 0, false
		}
		row, _ = above.own.other(row-hiddenBelow, new(int))
	}
	return row, true
}

// run is consecutive rows that are also consecutive in one segment.
type run struct {
	layer, segment int
	from, length   int // in the segment
}

// locator finds rows in a stack, and is quickest when they ascend.
type locator struct {
	stack stack
	hints []struct{ own, hidden, images, segment int }
}

func (s stack) locator() locator {
	return locator{stack: s, hints: make([]struct{ own, hidden, images, segment int }, len(s))}
}

// find returns the run that starts at a row, of at most limit rows.
func (l locator) find(row, limit int) run {
	for i := len(l.stack) - 1; ; i-- {
		layer, hint := l.stack[i], &l.hints[i]
		ownBelow, own, alike := layer.own.lookUp(row, &hint.own)
		if own {
			position, images := layer.images.member(ownBelow, &hint.images)
			segment := countUpTo(layer.starts, position, &hint.segment) - 1
			from := position - int(layer.starts[segment])
			return run{layer: i, segment: segment, from: from, length: min(limit, alike, images, layer.segments[segment].Rows-from)}
		}
		var visible int
		row, visible = layer.hidden.other(row-ownBelow, &hint.hidden)
		limit = min(limit, alike, visible)
	}
}

func (s stack) segmentOf(r run) *Segment { return &s[r.layer].segments[r.segment] }

// segmentsBefore counts the segments of a layer up to the last that holds a row below row.
func (s stack) segmentsBefore(layer, row int) int {
	for _, above := range slices.Backward(s[layer+1:]) {
		row, _ = above.hidden.other(row-above.own.below(row), new(int))
	}
	images := s[layer].own.below(row)
	if images == 0 {
		return 0
	}
	last, _ := s[layer].images.member(images-1, new(int))
	return countUpTo(s[layer].starts, last, new(int))
}

// search counts the rows whose keys are below key, and returns the key's newest entry,
// if it has one. It reads one block of each layer, all at once.
func (s stack) search(ctx context.Context, x Index, key string) (rows int, entry encodedEntry, err error) {
	positions := make([]int, len(s))
	entries := make([]encodedEntry, len(s))
	err = inParallel(ctx, len(s), func(ctx context.Context, i int) error {
		segments := s[i].segments
		segment := segments.reaching(key)
		positions[i] = s[i].positionOf(segment, 0)
		if segment == len(segments) || key < segments[segment].First {
			return nil
		}
		block, err := x.cachedBlock(ctx, segments[segment].entries())
		if err != nil {
			return err
		}
		row := block.entriesBefore(key)
		positions[i] += row
		if found := encodedEntry(block.At(row)); string(found.key()) == key {
			entries[i] = found
		}
		return nil
	})
	for _, found := range entries {
		if found != nil {
			entry = found
		}
	}
	return s.rowsBefore(func(layer int) int { return positions[layer] }), entry, err
}

// reaching returns the first segment whose last key is not below key.
func (l Layer) reaching(key string) int {
	return sort.Search(len(l), func(segment int) bool { return l[segment].Last >= key })
}

// entriesBefore counts the entries of a block whose keys are below key.
func (b Block) entriesBefore(key string) int {
	return sort.Search(b.Len(), func(row int) bool { return string(encodedEntry(b.At(row)).key()) >= key })
}

// place works out the placement of a layer on top of a stack.
func (x Index) place(ctx context.Context, below stack, layer Layer) (*placedLayer, error) {
	var p placement
	cursor := x.Cursor(ctx, below.layers())
	position := 0
	for _, segment := range layer {
		if len(below) == 0 && segment.Images == segment.Rows {
			p.images.add(position, position+segment.Rows)
			p.own.add(p.own.count, p.own.count+segment.Rows)
			position += segment.Rows
			continue
		}
		entries, err := x.cachedBlock(ctx, segment.entries())
		if err != nil {
			return nil, err
		}
		for i := range entries.Len() {
			entry := encodedEntry(entries.At(i))
			key := string(entry.key())
			if err := cursor.Seek(key); err != nil {
				return nil, err
			}
			rowBelow := below.rowsBefore(func(layer int) int { return below[layer].positionOf(cursor.placeIn(layer)) })
			if entry.state() == Image {
				row := rowBelow - p.hidden.count + p.own.count
				p.own.add(row, row+1)
				p.images.add(position, position+1)
			}
			if cursor.At(key) && cursor.entry().state() == Image {
				p.hidden.add(rowBelow, rowBelow+1)
			}
			position++
		}
	}
	return newPlacedLayer(layer, p), nil
}
