package npy

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

func file[T any](header []byte, order binary.ByteOrder, values ...T) []byte {
	data, _ := binary.Append(slices.Clone(header), order, values)
	return data
}

func readAll(data []byte) (values []float32, _ error) {
	m, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	err = m.Each(func(_ int, row []float32) error {
		values = append(values, row...)
		return nil
	})
	return values, err
}

func withText(text string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(magic+"\x02\x00"), uint32(len(text))), text...)
}

var le, be = binary.LittleEndian, binary.BigEndian

var forms = map[string][]byte{
	"float32":       file[float32](Header("<f4", 2, 3), le, 1, 2, -0.5, 4, 0, 8),
	"float64":       file[float64](Header(">f8", 2, 3), be, 1, 2, -0.5, 4, 0, 8),
	"float16":       file[uint16](Header("<f2", 2, 3), le, 0x3c00, 0x4000, 0xb800, 0x4400, 0, 0x4800),
	"by columns":    file[float32](withText("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3)}"), le, 1, 4, 2, 0, -0.5, 8),
	"one dimension": file[float32](withText("{'descr': '<f4', 'fortran_order': False, 'shape': (6,)}"), le, 1, 2, -0.5, 4, 0, 8),
}

func TestEveryFormReadsAlike(t *testing.T) {
	for name, data := range forms {
		if got, err := readAll(data); err != nil || !slices.Equal(got, []float32{1, 2, -0.5, 4, 0, 8}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, data := range map[string][]byte{
		"not a .npy":         []byte("1,2,3"),
		"within its header":  forms["float32"][:20],
		"1 of its 2 rows":    forms["float32"][:len(forms["float32"])-1],
		"goes on":            slices.Concat(forms["float32"], forms["float32"]),
		"not hold floats":    Header("|O", 2, 3),
		"empty":              Header("<f4", 0, 3),
		"one or two":         withText("{'descr': '<f4', 'shape': (1, 2, 3)}"),
		"0 of its 999999999": Header("<f8", 999999999, 999999999),
	} {
		if _, err := readAll(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, data := range forms {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if values, err := readAll(data); err == nil && (len(values) == 0 || 2*len(values) > len(data)) {
			t.Errorf("%d bytes gave %d values", len(data), len(values))
		}
	})
}
