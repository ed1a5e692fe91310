package npy

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"github.com/x448/float16"
)

// IsArray reports whether a file that starts with these bytes is in the format.
func IsArray(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }

// Matrix is a file of floats, opened for reading. An array of one dimension is one row.
type Matrix struct {
	Rows, Columns int
	End           int64 // of the array, in the file

	values      *io.SectionReader
	order       binary.ByteOrder
	valueBytes  int
	columnMajor bool
}

var (
	dtypeField = regexp.MustCompile(`'descr':\s*'([<>])f([248])'`)
	shapeField = regexp.MustCompile(`'shape':\s*\((?:(\d{1,10}),\s*)?(\d{1,9}),?\s*\)`)
	orderField = regexp.MustCompile(`'fortran_order':\s*True`)
)

// Open reads the header of a file that is one array of float16, float32 or float64.
func Open(file io.ReaderAt, size int64) (*Matrix, error) {
	m, err := OpenStart(file, size)
	if err == nil && m.End < size {
		return nil, errors.New("this file goes on after its array; save one array in it")
	}
	return m, err
}

// OpenStart is Open for a file that may hold more after the array.
func OpenStart(file io.ReaderAt, size int64) (*Matrix, error) {
	header, start, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	dtype := dtypeField.FindStringSubmatch(header)
	shape := shapeField.FindStringSubmatch(header)
	if dtype == nil {
		return nil, errors.New(`this array does not hold floats; save it with .astype("float32")`)
	}
	if shape == nil {
		return nil, errors.New("this array must have one or two dimensions, with a vector in each row")
	}
	m := &Matrix{values: io.NewSectionReader(file, start, size-start), order: binary.LittleEndian, columnMajor: orderField.MatchString(header)}
	if dtype[1] == ">" {
		m.order = binary.BigEndian
	}
	m.valueBytes, _ = strconv.Atoi(dtype[2])
	m.Rows, _ = strconv.Atoi(cmp.Or(shape[1], "1"))
	m.Columns, _ = strconv.Atoi(shape[2])
	if m.Rows == 0 || m.Columns == 0 {
		return nil, errors.New("this array is empty")
	}
	if rows := m.values.Size() / int64(m.Columns*m.valueBytes); rows < int64(m.Rows) {
		return nil, fmt.Errorf("this file is cut short: it holds %d of its %d rows", rows, m.Rows)
	}
	m.End = start + int64(m.Rows*m.Columns*m.valueBytes)
	return m, nil
}

// readHeader returns the header's text, and where the values start.
func readHeader(file io.ReaderAt) (header string, end int64, _ error) {
	const versionAt, lengthAt, longest = 6, 8, 1 << 16
	start := make([]byte, longest)
	count, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", 0, err
	}
	if !IsArray(start) {
		return "", 0, errors.New("this is not a .npy file; write one with numpy.save")
	}
	textAt := int64(lengthAt + 2)
	length := int64(binary.LittleEndian.Uint16(start[lengthAt:]))
	if start[versionAt] > 1 {
		textAt = lengthAt + 4
		length = int64(binary.LittleEndian.Uint32(start[lengthAt:]))
	}
	if textAt+length > int64(count) {
		return "", 0, errors.New("this file is cut short within its header")
	}
	return string(start[textAt:][:length]), textAt + length, nil
}

// Each visits the rows in order, and reuses their memory.
func (m *Matrix) Each(visit func(row int, values []float32) error) error {
	const chunkBytes = 4 << 20
	chunkRows := min(m.Rows, max(1, chunkBytes/(m.Columns*m.valueBytes)))
	chunk := make([]byte, chunkRows*m.Columns*m.valueBytes)
	values := make([]float32, m.Columns)
	for first := 0; first < m.Rows; first += chunkRows {
		rows := min(chunkRows, m.Rows-first)
		rowStep, columnStep, err := m.read(chunk, first, rows)
		if err != nil {
			return err
		}
		for i := range rows {
			for column := range values {
				values[column] = m.decode(chunk[(i*rowStep+column*columnStep)*m.valueBytes:])
			}
			if err := visit(first+i, values); err != nil {
				return err
			}
		}
	}
	return nil
}

// read fills chunk with some rows, and says how many values lie between two rows and two columns there.
func (m *Matrix) read(chunk []byte, first, rows int) (rowStep, columnStep int, err error) {
	if !m.columnMajor {
		_, err = m.values.ReadAt(chunk[:rows*m.Columns*m.valueBytes], int64(first*m.Columns*m.valueBytes))
		return m.Columns, 1, err
	}
	length := rows * m.valueBytes
	for column := 0; column < m.Columns && err == nil; column++ {
		_, err = m.values.ReadAt(chunk[column*length:][:length], int64((column*m.Rows+first)*m.valueBytes))
	}
	return 1, rows, err
}

func (m *Matrix) decode(data []byte) float32 {
	switch m.valueBytes {
	case 2:
		return float16.Frombits(m.order.Uint16(data)).Float32()
	case 4:
		return math.Float32frombits(m.order.Uint32(data))
	default:
		return float32(math.Float64frombits(m.order.Uint64(data)))
	}
}

// Vector reads a file that holds one vector.
func Vector(data []byte) (vector []float32, _ error) {
	m, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	if m.Rows != 1 {
		return nil, fmt.Errorf("this array holds %d vectors, and a query takes one", m.Rows)
	}
	err = m.Each(func(_ int, values []float32) error {
		vector = values
		return nil
	})
	return vector, err
}
