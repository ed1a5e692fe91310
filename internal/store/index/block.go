package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	blockMagic  = "NSB1"
	blockHeader = 8 // the magic and the count
)

var errMalformed = errors.New("it is not a well-formed block")

// Block is a list of byte strings: the magic, their count, the offset at which
// each ends, and the strings end to end. Numbers are little-endian uint32.
type Block struct{ ends, values []byte }

func parseBlock(data []byte) (Block, error) {
	rest, ok := bytes.CutPrefix(data, []byte(blockMagic))
	if !ok || len(rest) < 4 {
		return Block{}, errMalformed
	}
	table := 4 * uint64(binary.LittleEndian.Uint32(rest))
	rest = rest[4:]
	if table > uint64(len(rest)) {
		return Block{}, errMalformed
	}
	b := Block{ends: rest[:table], values: rest[table:]}
	for i := range b.Len() {
		if b.start(i) > b.start(i+1) {
			return Block{}, errMalformed
		}
	}
	if b.start(b.Len()) != len(b.values) {
		return Block{}, errMalformed
	}
	return b, nil
}

// Len is the number of values.
func (b Block) Len() int { return len(b.ends) / 4 }

// At returns one value, which the caller may not change.
func (b Block) At(i int) []byte { return b.packed(i, i+1) }

func (b Block) packed(from, to int) []byte {
	return slices.Clip(b.values[b.start(from):b.start(to)])
}

func (b Block) start(i int) int {
	if i == 0 {
		return 0
	}
	return int(binary.LittleEndian.Uint32(b.ends[4*i-4:]))
}

func (b Block) size() int64 { return int64(len(b.ends) + len(b.values)) }

func encodeBlock(values [][]byte) []byte {
	table := binary.LittleEndian.AppendUint32([]byte(blockMagic), uint32(len(values)))
	end := 0
	for _, value := range values {
		end += len(value)
		table = binary.LittleEndian.AppendUint32(table, uint32(end))
	}
	return bytes.Join(append([][]byte{table}, values...), nil)
}
