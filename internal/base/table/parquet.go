package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
)

// IsParquet reports whether a file that starts with these bytes is Parquet.
func IsParquet(start []byte) bool { return bytes.HasPrefix(start, []byte("PAR1")) }

// readParquet returns the names of the columns, and then each row. Lines count the rows.
func readParquet(file io.ReaderAt, size int64) (records []Record, _ error) {
	const cellBytes = 16
	var columns []parquet.Field
	useSchema := func(schema *parquet.Schema) error {
		columns = schema.Fields()
		var header Record
		for _, column := range columns {
			if !column.Leaf() || column.Repeated() {
				return fmt.Errorf("the column %q holds lists or records, and a cell must hold one value", column.Name())
			}
			header.Cells = append(header.Cells, column.Name())
		}
		records = append(records, header)
		return nil
	}
	unpacked := 0
	err := eachParquetRow(file, size, useSchema, func(row parquet.Row) error {
		cells := make([]string, len(columns))
		for _, value := range row {
			cell := cellText(value, columns[value.Column()].Type())
			cells[value.Column()] = cell
			unpacked += cellBytes + len(cell)
		}
		if unpacked > 2*MaxBytes {
			return errors.New("the table is too large once it is unpacked; split it")
		}
		records = append(records, Record{len(records), withoutEmptyEnd(cells)})
		return nil
	})
	return records, err
}

// ParquetVectors visits each row of a Parquet file with the columns "key" and "vector".
// It reuses the vector's memory, and gives NaN for a number that is missing.
func ParquetVectors(file io.ReaderAt, size int64, visit func(key string, vector []float32) error) error {
	var keyAt, vectorAt int
	useSchema := func(schema *parquet.Schema) error {
		var names Record
		for _, path := range schema.Columns() {
			names.Cells = append(names.Cells, path[0])
		}
		keyAt, vectorAt = names.Find(KeyHeadings), names.Find([]string{"vector", "embedding"})
		if keyAt < 0 || vectorAt < 0 {
			return fmt.Errorf(`it needs the columns "key" and "vector", and has %q`, names.Cells)
		}
		leaf, _ := schema.Lookup(schema.Columns()[vectorAt]...)
		if kind := leaf.Node.Type().Kind(); kind != parquet.Float && kind != parquet.Double {
			return fmt.Errorf("the column %q must hold lists of 32-bit or 64-bit floats, not %s", names.Cells[vectorAt], leaf.Node.Type())
		}
		return nil
	}
	var vector []float32
	return eachParquetRow(file, size, useSchema, func(row parquet.Row) error {
		key := ""
		vector = vector[:0]
		for _, value := range row {
			switch column := value.Column(); {
			case column == keyAt && !value.IsNull():
				key = value.String()
			case column != vectorAt:
			case value.IsNull():
				vector = append(vector, float32(math.NaN()))
			case value.Kind() == parquet.Double:
				vector = append(vector, float32(value.Double()))
			default:
				vector = append(vector, value.Float())
			}
		}
		return visit(key, vector)
	})
}

func eachParquetRow(file io.ReaderAt, size int64, useSchema func(*parquet.Schema) error, visit func(parquet.Row) error) (err error) {
	defer func() {
		// The library panics at some kinds of damage.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this Parquet file is damaged: %v", cause)
		}
	}()
	opened, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("this Parquet file is damaged: %w", err)
	}
	if err := useSchema(opened.Schema()); err != nil {
		return err
	}
	reader := parquet.MultiRowGroup(opened.RowGroups()...).Rows()
	defer reader.Close()
	for rows := make([]parquet.Row, 64); ; {
		count, err := reader.ReadRows(rows)
		for _, row := range rows[:count] {
			if err := visit(row); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("this Parquet file is damaged: %w", err)
		}
	}
}
