package index

import (
	"bytes"
	"context"
	"slices"
	"strings"
)

// Given says what a value that a user gave belongs to. Such a value cannot be computed
// again, so every index job carries it along, and it has a backup.
type Given string

// The values are stored.
const (
	GivenToKey     Given = "key"     // it stays when the file changes, and follows a move
	GivenToContent Given = "content" // it follows a move, and goes when the file changes
)

// Attributes is the column of the users' own fields.
var Attributes = Column{ID: "given-attributes", Method: "attributes", Given: GivenToKey}

// ImportedColumn is the column of the vectors that a user has imported under a name.
func ImportedColumn(name string, params map[string]string) Column {
	return Column{ID: "imported-" + name, Method: name, Params: params, Given: GivenToContent}
}

// GivenColumns returns the columns of what users gave.
func (m Manifest) GivenColumns() []Column {
	return slices.DeleteFunc(slices.Clone(m.Columns), func(c Column) bool { return c.Given == "" })
}

// Value is what a user gives for a key. Empty Data takes the old value away.
type Value struct {
	Key  string
	Data []byte
}

// Give publishes a generation in which some images have new values in a given column,
// whose parameters and model replace those that it had. Of two values for a key, the
// later holds. It returns the keys that are not images, in order.
func (w *Writer) Give(ctx context.Context, job string, column Column, values []Value) (unknown []string, err error) {
	current, err := w.Current(ctx)
	if err != nil {
		return nil, err
	}
	next := current.Next(job).withColumn(column)
	values = slices.Clone(values)
	slices.SortStableFunc(values, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })

	edit := w.editColumn(ctx, next.Layers, column.ID)
	for _, value := range values {
		entry, err := edit.seek(value.Key)
		if err != nil {
			return nil, err
		}
		if entry == nil || entry.state() != Image {
			unknown = append(unknown, value.Key)
		} else if err := edit.set(value.Data); err != nil {
			return nil, err
		}
	}
	if len(unknown) == len(values) {
		return slices.Compact(unknown), nil
	}
	if err := edit.finish(); err != nil {
		return nil, err
	}
	if edit.changed {
		next.Derived = slices.DeleteFunc(slices.Clone(next.Derived), func(d Derived) bool { return d.Column == column.ID })
	}
	if err := w.Publish(ctx, next); err != nil {
		return nil, err
	}
	_ = w.collectBetweenJobs(ctx) // the values are published, and the next writer collects again
	return slices.Compact(unknown), nil
}

func (m Manifest) withColumn(column Column) Manifest {
	m.Columns = slices.Clone(m.Columns)
	if at := slices.Index(IDs(m.Columns), column.ID); at >= 0 {
		m.Columns[at] = column
	} else {
		m.Columns = append(m.Columns, column)
	}
	return m
}

// columnEdit changes values of one column, in key order, by replacing that column's
// blocks in the layers that it was given. It holds one block of each layer.
type columnEdit struct {
	ctx     context.Context
	index   Index
	column  string
	cursor  *Cursor
	open    map[*place]*editedBlock
	changed bool
}

type editedBlock struct {
	segment *Segment
	entries Block
	values  [][]byte
	changed bool
}

func (x Index) editColumn(ctx context.Context, layers []Layer, column string) *columnEdit {
	return &columnEdit{ctx: ctx, index: x, column: column, cursor: x.Cursor(ctx, layers), open: map[*place]*editedBlock{}}
}

// seek returns the newest entry of a key, or nil.
func (e *columnEdit) seek(key string) (encodedEntry, error) {
	if err := e.cursor.Seek(key); err != nil || !e.cursor.At(key) {
		return nil, err
	}
	return e.cursor.entry(), nil
}

// set gives a value to the entry that seek has returned.
func (e *columnEdit) set(value []byte) error {
	holder, at := e.cursor.holders[0], e.cursor.Location()
	block := e.open[holder]
	if block == nil || block.segment != at.Segment {
		if err := e.write(block); err != nil {
			return err
		}
		values, err := e.index.columnValues(e.ctx, at.Segment, e.column)
		if err != nil {
			return err
		}
		block = &editedBlock{segment: at.Segment, entries: holder.entries, values: values}
		e.open[holder] = block
	}
	if !bytes.Equal(block.values[at.Row], value) {
		block.values[at.Row] = value
		block.changed = true
	}
	return nil
}

func (e *columnEdit) finish() error {
	for _, block := range e.open {
		if err := e.write(block); err != nil {
			return err
		}
	}
	return nil
}

func (e *columnEdit) write(block *editedBlock) error {
	if block == nil || !block.changed {
		return nil
	}
	e.changed = true
	stored, err := e.index.writeColumn(e.ctx, block.values, func(row int) State { return encodedEntry(block.entries.At(row)).state() })
	block.segment.Backup = ""
	block.segment.Columns[e.column] = stored
	if stored.Size == 0 {
		delete(block.segment.Columns, e.column)
	}
	return err
}

// columnValues returns a value, which may be empty, for each row of a segment.
func (x Index) columnValues(ctx context.Context, segment *Segment, column string) ([][]byte, error) {
	values := make([][]byte, segment.Rows)
	ref, ok := segment.column(column)
	if !ok {
		return values, nil
	}
	block, err := x.cachedBlock(ctx, ref)
	for row := range block.Len() {
		values[row] = block.At(row)
	}
	return values, err
}

// wholeSegment returns every row of a segment.
func (x Index) wholeSegment(ctx context.Context, segment *Segment, columns []string) ([]Row, error) {
	locations := make([]Location, segment.Rows)
	for row := range locations {
		locations[row] = Location{segment, row}
	}
	return x.ReadRows(ctx, locations, columns)
}
