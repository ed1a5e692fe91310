package index

import (
	"context"
	"maps"
	"slices"
)

// Segment is a range of keys: a block of entries in key order, and for each
// column a block with a value, empty if there is none, for each entry.
type Segment struct {
	First    string         `json:"first"`
	Last     string         `json:"last"`
	Rows     int            `json:"rows"`
	Removals int            `json:"removals,omitempty"`
	Entries  Ref            `json:"entries"`
	Columns  map[string]Ref `json:"columns,omitempty"`
}

// Layer is segments in key order that do not overlap.
type Layer []Segment

// Row is an entry with its signatures, one for each column that is being written.
type Row struct {
	Entry
	Signatures [][]byte
}

func (s Segment) entries() blockRef { return blockRef{s.Entries, s.Rows, parseEntries} }

func (s Segment) column(id string) (blockRef, bool) {
	ref, ok := s.Columns[id]
	return blockRef{ref, s.Rows, parseBlock}, ok
}

// Refs returns every data object of the segment.
func (s Segment) Refs() []Ref { return append(slices.Collect(maps.Values(s.Columns)), s.Entries) }

func (s Segment) size() (bytes int64) {
	for _, ref := range s.Refs() {
		bytes += ref.Size
	}
	return bytes
}

func (l Layer) rows() (rows int) {
	for _, segment := range l {
		rows += segment.Rows
	}
	return rows
}

// WriteSegment stores at least one row, in key order. A column in which no row
// has a signature is left out.
func (x Index) WriteSegment(ctx context.Context, columns []string, rows []Row) (Segment, error) {
	segment := Segment{First: rows[0].Key, Last: rows[len(rows)-1].Key, Rows: len(rows), Columns: map[string]Ref{}}
	tables := make([][][]byte, len(columns)+1) // the columns, then the entries
	for _, row := range rows {
		for c := range columns {
			var signature []byte
			if c < len(row.Signatures) {
				signature = row.Signatures[c]
			}
			tables[c] = append(tables[c], signature)
		}
		tables[len(columns)] = append(tables[len(columns)], row.encode())
		if row.State == Removed {
			segment.Removals++
		}
	}
	refs := make([]Ref, len(tables))
	err := inParallel(ctx, len(tables), func(ctx context.Context, i int) (err error) {
		if slices.ContainsFunc(tables[i], func(value []byte) bool { return len(value) > 0 }) {
			refs[i], err = x.WriteData(ctx, encodeBlock(tables[i]))
		}
		return err
	})
	for c, id := range columns {
		if refs[c].Size > 0 {
			segment.Columns[id] = refs[c]
		}
	}
	segment.Entries = refs[len(columns)]
	return segment, err
}

// WriteRemovals stores a layer that hides keys, which are in order.
func (x Index) WriteRemovals(ctx context.Context, keys []string) (Layer, error) {
	var layer Layer
	for chunk := range slices.Chunk(keys, segmentRows) {
		rows := make([]Row, len(chunk))
		for i, key := range chunk {
			rows[i].Entry = Entry{Key: key, State: Removed}
		}
		segment, err := x.WriteSegment(ctx, nil, rows)
		if err != nil {
			return nil, err
		}
		layer = append(layer, segment)
	}
	return layer, nil
}
