package index

import (
	"slices"
	"sort"
	"sync"
)

// rowsPerChunk is how many rows' runs are worked out together.
const rowsPerChunk = 1 << 16

// storedRun is a run in half the room.
type storedRun struct {
	row           int32 // its first
	segment, from int32
	lengthLessOne uint16
	layer         uint16
}

const storedRunBytes = 16

func (r storedRun) end() int { return int(r.row) + int(r.lengthLessOne) + 1 }

// within returns the part of the run that has from ≤ row < to.
func (r storedRun) within(from, to int) run {
	return run{layer: int(r.layer), segment: int(r.segment), from: int(r.from) + from - int(r.row), length: min(r.end(), to) - from}
}

// runTable lists a stack's runs, chunk by chunk, as scans reach them. An upper layer of
// scattered keys cuts the rows into runs so short that finding one costs more than scanning it.
type runTable []func() []storedRun

func newRunTable(s stack) (table runTable) {
	rows := s.rows()
	for from := 0; from < rows; from += rowsPerChunk {
		table = append(table, sync.OnceValue(func() []storedRun { return s.runs(from, min(from+rowsPerChunk, rows)) }))
	}
	return table
}

// startingAt returns the run that has a row, and the following ones of its chunk.
func (t runTable) startingAt(row int) []storedRun {
	runs := t[row/rowsPerChunk]()
	return runs[sort.Search(len(runs), func(i int) bool { return runs[i].end() > row }):]
}

func (s stack) runs(from, to int) (runs []storedRun) {
	locator := s.locator()
	for row := from; row < to; {
		r := locator.find(row, to-row)
		runs = append(runs, storedRun{row: int32(row), segment: int32(r.segment), from: int32(r.from), lengthLessOne: uint16(r.length - 1), layer: uint16(r.layer)})
		row += r.length
	}
	return slices.Clone(runs) // without the spare room
}

// runBytes bounds what a layer adds to a runTable. A run ends only where one of its intervals
// begins or ends, or a segment does.
func (l *placedLayer) runBytes() int64 {
	runs := 2*len(l.own.starts) + len(l.hidden.starts) + len(l.images.starts) + len(l.segments)
	return storedRunBytes * int64(runs)
}
