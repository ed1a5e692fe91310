package export

import (
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/nearset-search/nearset/internal/engine/attribute"
)

// rowGroupBytes is roughly how much the writer holds before it writes.
const rowGroupBytes = 16 << 20

// parquetWriter writes the key, a nullable column for each attribute, and the vector as a list.
type parquetWriter struct {
	file       *parquet.GenericWriter[any]
	attributes []parquetAttribute
	row        parquet.Row
}

type parquetAttribute struct {
	*attribute.Column
	node  parquet.Node
	value func(row int) parquet.Value
}

func newParquetWriter(w io.Writer, c content) *parquetWriter {
	p := &parquetWriter{}
	var columns orderedGroup
	columns.add(keyColumn, parquet.String())
	for _, column := range c.attributes {
		a := typeAttribute(column, c.snapshot.Len())
		p.attributes = append(p.attributes, a)
		columns.add(a.Name, parquet.Optional(a.node))
	}
	if c.vectors != nil {
		columns.add(vectorColumn, parquet.List(parquet.Leaf(parquet.FloatType)))
	}
	const usualAttributeBytes = 200
	rowBytes := usualAttributeBytes + 4*c.vectors.dimensions()
	p.file = parquet.NewGenericWriter[any](w, parquet.NewSchema("images", columns),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(rowGroupBytes/rowBytes)))
	return p
}

// typeAttribute chooses the type that holds all of an attribute's values exactly.
func typeAttribute(column *attribute.Column, rows int) parquetAttribute {
	whole := column.Type == attribute.Number
	for row := 0; row < rows && whole; row++ {
		whole = !strings.ContainsAny(column.Text(row), ".eE")
	}
	switch {
	case column.Type == attribute.Time:
		// A camera's clock has no zone, and readers would shift a time that claimed one.
		node := parquet.TimestampAdjusted(parquet.Millisecond, false)
		return parquetAttribute{column, node, func(row int) parquet.Value { return parquet.Int64Value(column.Time(row).UnixMilli()) }}
	case whole:
		return parquetAttribute{column, parquet.Int(64), func(row int) parquet.Value { return parquet.Int64Value(int64(column.Number(row))) }}
	case column.Type == attribute.Number:
		return parquetAttribute{column, parquet.Leaf(parquet.DoubleType), func(row int) parquet.Value { return parquet.DoubleValue(column.Number(row)) }}
	default:
		return parquetAttribute{column, parquet.String(), func(row int) parquet.Value { return parquet.ByteArrayValue([]byte(column.Text(row))) }}
	}
}

func (p *parquetWriter) write(r record) error {
	// Parquet's levels say whether a value is present, and whether it continues a list.
	const absent, present = 0, 1
	const starts, continues = 0, 1
	p.row = append(p.row[:0], parquet.ByteArrayValue([]byte(r.key)).Level(starts, 0, 0))
	for i, a := range p.attributes {
		value := parquet.NullValue().Level(starts, absent, 1+i)
		if a.Text(r.row) != "" {
			value = a.value(r.row).Level(starts, present, 1+i)
		}
		p.row = append(p.row, value)
	}
	repetition := starts
	for _, number := range r.vector {
		p.row = append(p.row, parquet.FloatValue(number).Level(repetition, present, 1+len(p.attributes)))
		repetition = continues
	}
	_, err := p.file.WriteRows([]parquet.Row{p.row})
	return err
}

func (p *parquetWriter) close() error { return p.file.Close() }

// orderedGroup keeps columns in the order in which they were added. A parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g *orderedGroup) add(name string, node parquet.Node) {
	if g.Group == nil {
		g.Group = parquet.Group{}
	}
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }
