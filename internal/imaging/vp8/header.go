package vp8

import (
	"image"
	"io"
)

// A header is what holds for a whole frame (9, 19.2).
type header struct {
	size   image.Point
	modes  partition   // the rest of the first partition
	tokens []partition // rows of macroblocks take these in turn

	segments    [4]segment
	segmentOdds *[3]uint8 // nil if every macroblock is in the first
	skipOdds    *uint8    // nil if every macroblock has tokens
	tokenOdds   [blockKinds]termOdds

	simpleFilter bool
}

// A segment is the settings that some macroblocks share.
type segment struct {
	steps [blockKinds][2]int16 // for the first term of a block, and for the others

	// For macroblocks that are predicted whole, and block by block.
	wholeFilter, splitFilter edgeFilter
}

// An adjustment gives each segment a value in place of the frame's, or to add to it.
type adjustment struct {
	values   [4]int
	absolute bool
}

func (a adjustment) apply(segment, value int) int {
	if a.absolute {
		return a.values[segment]
	}
	return value + a.values[segment]
}

func (h *header) read(data []byte) (err error) {
	if h.size, err = Size(data); err != nil {
		return err
	}
	end := startLength + number24(data)>>5
	if end > len(data) {
		return io.ErrUnexpectedEOF
	}
	h.modes = newPartition(data[startLength:end])
	h.modes.number(2) // the colour space, which is fixed, and whether clamping is needless
	quantisers, levels := h.readSegments()
	h.readFilters(levels)
	if err := h.readPartitions(data[end:]); err != nil {
		return err
	}
	h.readSteps(quantisers)
	h.modes.flag() // whether later frames keep the odds
	h.readTokenOdds()
	if h.modes.flag() {
		h.skipOdds = new(uint8(h.modes.number(8)))
	}
	return nil
}

func number24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func (h *header) readSegments() (quantisers, levels adjustment) {
	p := &h.modes
	if !p.flag() {
		return quantisers, levels
	}
	hasMap := p.flag()
	if hasValues := p.flag(); hasValues {
		quantisers.absolute = p.flag()
		levels.absolute = quantisers.absolute
		for i := range quantisers.values {
			quantisers.values[i] = p.optional(7)
		}
		for i := range levels.values {
			levels.values[i] = p.optional(6)
		}
	}
	if hasMap {
		h.segmentOdds = &[3]uint8{255, 255, 255}
		for i := range h.segmentOdds {
			if p.flag() {
				h.segmentOdds[i] = uint8(p.number(8))
			}
		}
	}
	return quantisers, levels
}

func (h *header) readFilters(levels adjustment) {
	p := &h.modes
	h.simpleFilter = p.flag()
	level := p.number(6)
	sharpness := p.number(3)
	var deltas [8]int // four by reference frame, then four by mode
	if adjusted := p.flag(); adjusted && p.flag() {
		for i := range deltas {
			deltas[i] = p.optional(6)
		}
	}
	if level == 0 {
		return
	}
	const ownFrame, splitMode = 0, 4
	for i := range h.segments {
		own := levels.apply(i, level) + deltas[ownFrame]
		h.segments[i].wholeFilter = newEdgeFilter(own, sharpness)
		h.segments[i].splitFilter = newEdgeFilter(own+deltas[splitMode], sharpness)
	}
}

// readPartitions divides data, which starts with the lengths of all but the last.
func (h *header) readPartitions(data []byte) error {
	last := 1<<h.modes.number(2) - 1
	if len(data) < 3*last {
		return io.ErrUnexpectedEOF
	}
	lengths, rest := data[:3*last], data[3*last:]
	for i := range last {
		length := min(number24(lengths[3*i:]), len(rest))
		h.tokens = append(h.tokens, newPartition(rest[:length]))
		rest = rest[length:]
	}
	h.tokens = append(h.tokens, newPartition(rest))
	return nil
}

// readSteps follows 9.6 and 14.1.
func (h *header) readSteps(quantisers adjustment) {
	base := h.modes.number(7)
	var deltas [5]int
	for i := range deltas {
		deltas[i] = h.modes.optional(4)
	}
	const lumaDC, meansDC, meansAC, chromaDC, chromaAC = 0, 1, 2, 3, 4
	for i := range h.segments {
		index := func(delta int) int { return min(max(quantisers.apply(i, base)+delta, 0), len(dcSteps)-1) }
		luma := [2]int16{dcSteps[index(deltas[lumaDC])], acSteps[index(0)]}
		h.segments[i].steps = [blockKinds][2]int16{
			lumaBlock:       luma,
			lumaWithoutMean: luma,
			meansBlock:      {2 * dcSteps[index(deltas[meansDC])], max(int16(int(acSteps[index(deltas[meansAC])])*155/100), 8)},
			chromaBlock:     {min(dcSteps[index(deltas[chromaDC])], 132), acSteps[index(deltas[chromaAC])]},
		}
	}
}

func (h *header) readTokenOdds() {
	for kind, byBand := range defaultTokenOdds {
		for band := range byBand {
			for context := range byBand[band] {
				for node, odds := range replacementOdds[kind][band][context] {
					if h.modes.boolean(odds) {
						byBand[band][context][node] = uint8(h.modes.number(8))
					}
				}
			}
		}
		for term, band := range bandOfTerm {
			h.tokenOdds[kind][term] = byBand[band]
		}
	}
}
