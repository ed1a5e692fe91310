package index

import (
	"context"
	"maps"
	"slices"
)

// Segment is a range of keys: a block of entries in key order, and for each
// column a block with a value, empty if there is none, for each entry.
type Segment struct {
	First    string                 `json:"first"`
	Last     string                 `json:"last"`
	Rows     int                    `json:"rows"`
	Images   int                    `json:"images,omitempty"` // not counted in format 1
	Removals int                    `json:"removals,omitempty"`
	Entries  Ref                    `json:"entries"`
	Columns  map[string]ColumnBlock `json:"columns,omitempty"`

	// Postings is its share of the inverted lists.
	Postings *Postings `json:"postings,omitempty"`

	// Backup names the second copy of its given values.
	Backup string `json:"backup,omitempty"`
}

// ColumnBlock is the block of one column in a segment.
type ColumnBlock struct {
	Ref
	Width  int  `json:"width,omitempty"`  // of every value, if they have the same
	Sparse bool `json:"sparse,omitempty"` // some image has no value
}

// Layer is segments in key order that do not overlap.
type Layer []Segment

// Row is an entry with its signatures, one for each column that is being written.
type Row struct {
	Entry
	Signatures [][]byte
}

func (s *Segment) entries() blockRef {
	if !s.Entries.Paged {
		return blockRef{ColumnBlock{Ref: s.Entries}, s.Rows, parseFormat1Entries}
	}
	return blockRef{ColumnBlock{Ref: s.Entries}, s.Rows, parseEntries}
}

func (s *Segment) column(id string) (blockRef, bool) {
	block, ok := s.Columns[id]
	return blockRef{block, s.Rows, parseBlock}, ok
}

// Refs returns every data object of the segment.
func (s *Segment) Refs() []Ref {
	refs := []Ref{s.Entries}
	for _, block := range s.Columns {
		refs = append(refs, block.Ref)
	}
	if s.Postings != nil {
		refs = append(refs, s.Postings.Ref)
	}
	return refs
}

func (s *Segment) size() (bytes int64) {
	for _, ref := range s.Refs() {
		bytes += ref.Size
	}
	return bytes
}

func (l Layer) size() (bytes int64) {
	for _, segment := range l {
		bytes += segment.size()
	}
	return bytes
}

func (l Layer) rows() (rows int) {
	for _, segment := range l {
		rows += segment.Rows
	}
	return rows
}

func cloneLayers(layers []Layer) []Layer {
	clones := make([]Layer, len(layers))
	for i, layer := range layers {
		clones[i] = slices.Clone(layer)
		for s, segment := range layer {
			clones[i][s].Columns = make(map[string]ColumnBlock, len(segment.Columns))
			maps.Copy(clones[i][s].Columns, segment.Columns)
		}
	}
	return clones
}

// WriteSegment stores at least one row, in key order. A column in which no row
// has a signature is left out.
func (x Index) WriteSegment(ctx context.Context, columns []string, rows []Row) (Segment, error) {
	segment := Segment{First: rows[0].Key, Last: rows[len(rows)-1].Key, Rows: len(rows), Columns: map[string]ColumnBlock{}}
	entries := make([][]byte, len(rows))
	for i, row := range rows {
		entries[i] = row.encode()
		switch row.State {
		case Image:
			segment.Images++
		case Removed:
			segment.Removals++
		}
	}
	blocks := make([]ColumnBlock, len(columns))
	err := inParallel(ctx, len(columns)+1, func(ctx context.Context, c int) (err error) {
		if c == len(columns) {
			segment.Entries, err = x.WritePaged(ctx, encodeBlock(entries))
			return err
		}
		values := make([][]byte, len(rows))
		for i, row := range rows {
			if c < len(row.Signatures) {
				values[i] = row.Signatures[c]
			}
		}
		blocks[c], err = x.writeColumn(ctx, values, func(row int) State { return rows[row].State })
		return err
	})
	for c, id := range columns {
		if blocks[c].Size > 0 {
			segment.Columns[id] = blocks[c]
		}
	}
	return segment, err
}

// writeColumn stores a column's values for a segment, unless all are empty.
func (x Index) writeColumn(ctx context.Context, values [][]byte, stateOf func(row int) State) (block ColumnBlock, err error) {
	if !slices.ContainsFunc(values, func(value []byte) bool { return len(value) > 0 }) {
		return block, nil
	}
	block.Width = len(values[0])
	for row, value := range values {
		if len(value) != block.Width {
			block.Width = 0
		}
		if len(value) == 0 && stateOf(row) == Image {
			block.Sparse = true
		}
	}
	block.Ref, err = x.WritePaged(ctx, encodeBlock(values))
	return block, err
}

// Location is where a row is stored.
type Location struct {
	Segment *Segment
	Row     int
}

// ReadRows returns the rows at some locations, with their values in the given columns.
func (x Index) ReadRows(ctx context.Context, locations []Location, columns []string) ([]Row, error) {
	var cells []cell
	for _, at := range locations {
		cells = append(cells, cell{at.Segment.entries(), at.Row})
		for _, id := range columns {
			block, _ := at.Segment.column(id)
			cells = append(cells, cell{block, at.Row})
		}
	}
	values, err := x.readCells(ctx, cells, smallBlock)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, 0, len(locations))
	for row := range slices.Chunk(values, 1+len(columns)) {
		rows = append(rows, Row{Entry: encodedEntry(row[0]).decode(), Signatures: row[1:]})
	}
	return rows, nil
}
