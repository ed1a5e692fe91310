package matrix

import (
	"math"
	"testing"
)

func TestEachPointOfAHeatMapKeepsItsFirstPair(t *testing.T) {
	const rows, columns = 1500, 2100
	heat, cells := newHeatMap(rows, columns), make([]Cell, columns)
	for row := range rows {
		for column := range cells {
			cells[column] = math.Float32bits(float32(row*columns + column))
		}
		heat.add(row, cells)
	}
	for bin, first := range heat.firsts {
		row, column := bin/heat.width*rows/heat.height, bin%heat.width*columns/heat.width
		if got := int(math.Float32frombits(first)); got != row*columns+column {
			t.Fatalf("point %d has row %d and column %d, want %d and %d", bin, got/columns, got%columns, row, column)
		}
	}
}
