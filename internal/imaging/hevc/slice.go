package hevc

import (
	"image"
	"io"
	"math/bits"

	"github.com/nearset-search/nearset/internal/imaging/bitstream"
)

// A slice is a run of coding trees that is decoded without those before it (7.3.6).
type slice struct {
	first        int // its first tree, in decoding order
	qp           int
	chromaQP     [3]int // with the picture's offsets
	offsets      [3]bool
	deblocking   deblocking
	acrossSlices bool
}

// readSlice decodes a slice segment. Segments must come in order, and leave no gap.
func (d *Decoder) readSlice(r *bitstream.Reader, kind int) error {
	first := r.Flag()
	r.SkipIf(kind >= nalFirstRandom, 1)
	settings := d.settings[r.Number(63)]
	if settings == nil || d.sequences[settings.sequence] == nil || first != (d.slice == nil) {
		return errHeader
	}
	dependent := false
	if first {
		sequence := d.sequences[settings.sequence]
		chroma := sequence.subsampling(1)
		finer := sequence.chroma != grey && 1<<(chroma.X+chroma.Y) < d.claimed.X*d.claimed.Y
		if finer || sequence.size.X > d.limit.X || sequence.size.Y > d.limit.Y {
			return errOversize
		}
		if err := d.reset(sequence, settings); err != nil {
			return err
		}
	} else {
		dependent = settings.dependentSlices && r.Flag()
		address := r.Bits(indexBits(len(d.trees)))
		if settings.id != d.pps.id || address != d.order[d.next] {
			return errHeader
		}
	}
	if !dependent {
		if err := d.readSliceHeader(r, kind); err != nil {
			return err
		}
	}
	if d.pps.tiles || d.pps.wavefronts {
		if entryPoints := r.Number(len(d.trees)); entryPoints > 0 {
			r.Skip(entryPoints * (1 + r.Number(31)))
		}
	}
	if d.pps.headerExtension {
		r.Skip(8 * r.Number(256))
	}
	if aligned := r.Flag(); !aligned || r.Failed() {
		return errHeader
	}
	d.cabac.start(r.Rest())
	return d.readTrees()
}

// indexBits is the number of bits that tell n things apart.
func indexBits(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

func (f *frame) readSliceHeader(r *bitstream.Reader, kind int) error {
	const intra = 2
	r.Skip(f.pps.skippedHeaderBits)
	if r.Number(2) != intra {
		return UnsupportedError("HEIC that is coded as video")
	}
	r.SkipIf(f.pps.hasOutputFlag, 1)
	if kind != nalIDR && kind != nalIDRWithLeading {
		f.sps.skipSliceReferences(r)
	}
	s := &slice{first: f.next, chromaQP: f.pps.chromaQP, deblocking: f.pps.deblocking, acrossSlices: f.pps.acrossSlices}
	if f.sps.offsets {
		s.offsets[0] = r.Flag()
		s.offsets[1] = f.sps.chroma != grey && r.Flag()
		s.offsets[2] = s.offsets[1]
	}
	s.qp = f.pps.qp + r.Signed(128)
	if f.pps.sliceChromaOffsets {
		s.chromaQP[1] += r.Signed(12)
		s.chromaQP[2] += r.Signed(12)
	}
	if f.pps.sliceDeblocking && r.Flag() {
		s.deblocking = readDeblocking(r)
	}
	if s.acrossSlices && (s.offsets[0] || s.offsets[1] || !s.deblocking.disabled) {
		s.acrossSlices = r.Flag()
	}
	if s.qp < -f.qpOffset(0) || s.qp > maxQP {
		return errHeader
	}
	f.slice = s
	return nil
}

func (s *sequence) skipSliceReferences(r *bitstream.Reader) {
	r.Skip(s.orderBits)
	if r.Flag() {
		r.Skip(indexBits(len(s.referenceSets)))
	} else {
		s.readReferenceSet(r, true)
	}
	if s.longTerm {
		listed := 0
		if s.longTermCount > 0 {
			listed = r.Number(32)
		}
		for i := range listed + r.Number(32) {
			r.SkipIf(i < listed, indexBits(s.longTermCount))
			r.SkipIf(i >= listed, s.orderBits+1)
			r.SkipNumbers(r.Bits(1))
		}
	}
	r.SkipIf(s.temporalMotion, 1)
}

// readTrees reads the coding trees of a slice segment (7.3.8.1).
func (f *frame) readTrees() error {
	for {
		f.beginTree()
		f.readOffsets()
		f.readQuadtree(f.at.X<<f.sps.tree, f.at.Y<<f.sps.tree, f.sps.tree)
		if f.pps.wavefronts && f.at.X == f.tree.tile.Min.X+1 {
			f.rowContexts = f.contexts
		}
		f.next++
		ended := f.cabac.terminate()
		switch {
		case f.cabac.overrun():
			return io.ErrUnexpectedEOF
		case f.corrupt || !ended && f.next == len(f.trees):
			return errCorrupt
		case ended:
			return nil
		}
		if newTile, newRow := f.starts(f.order[f.next]); newTile || newRow {
			if !f.cabac.terminate() {
				return errCorrupt
			}
			f.cabac.start(f.cabac.rest())
		}
	}
}

// starts reports whether a tree is the first of a tile, or of a row of a wavefront.
func (f *frame) starts(address int) (tile, row bool) {
	at := f.position(address)
	corner := f.trees[address].tile.Min
	return at == corner, f.pps.wavefronts && at.X == corner.X
}

func (f *frame) position(address int) image.Point {
	return image.Pt(address%f.grid.X, address/f.grid.X)
}

// beginTree moves to the next tree, and chooses the contexts that it starts with (9.3.1).
func (f *frame) beginTree() {
	address := f.order[f.next]
	f.at = f.position(address)
	f.tree = &f.trees[address]
	f.tree.slice = f.slice
	for y := range 3 {
		for x := range 3 {
			other := f.treeAt(f.at.Add(image.Pt(x-1, y-1)))
			f.usable[y][x] = other != nil && other.slice == f.slice && other.tile == f.tree.tile
		}
	}
	newTile, newRow := f.starts(address)
	if newTile || newRow || f.next == f.slice.first {
		f.qp = f.slice.qp
		if newRow && f.usable[0][2] {
			f.contexts = f.rowContexts
		} else {
			f.contexts.reset(f.slice.qp)
		}
	}
	for i := range f.modesAbove {
		f.modesAbove[i] = modeDC
		if !f.usable[1][0] {
			f.modesLeft[i] = modeDC
		}
	}
}
