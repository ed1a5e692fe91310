package hevc

import "github.com/nearset-search/nearset/internal/imaging/bitstream"

// settings is a picture parameter set (7.3.2.3).
type settings struct {
	id, sequence int

	dependentSlices    bool
	skippedHeaderBits  int
	hasOutputFlag      bool
	headerExtension    bool
	sliceChromaOffsets bool

	qp         int
	qpDeltas   bool
	qpDepth    int // of the groups of blocks that share a delta
	chromaQP   [3]int
	scaling    *scalingLists // nil for the sequence's
	signHiding bool
	bypass     bool // blocks may be lossless
	maxSkipped int  // the logarithm of the largest block that may skip its transform, or 0

	tiles, wavefronts bool
	columns, rows     division

	acrossTiles, acrossSlices bool // the filters work across their edges
	deblocking                deblocking
	sliceDeblocking           bool
	offsetScale               [3]int
}

// A division cuts a side of the picture into tiles.
type division struct {
	count int
	sizes []int // of all but the last, or nil if they are even
}

// edges lists where the tiles start and end along a side of n trees, or nil if they do not fit.
func (d division) edges(n int) []int {
	edges := make([]int, d.count+1)
	for i := 1; i <= d.count; i++ {
		edges[i] = i * n / d.count
		if i <= len(d.sizes) {
			edges[i] = edges[i-1] + d.sizes[i-1]
		}
		if edges[i] <= edges[i-1] {
			return nil
		}
	}
	return edges
}

type deblocking struct {
	disabled             bool
	betaOffset, tcOffset int
}

func readDeblocking(r *bitstream.Reader) deblocking {
	if r.Flag() {
		return deblocking{disabled: true}
	}
	return deblocking{betaOffset: 2 * r.Signed(6), tcOffset: 2 * r.Signed(6)}
}

func readSettings(r *bitstream.Reader) (*settings, error) {
	s := &settings{id: r.Number(63), sequence: r.Number(15)}
	s.dependentSlices = r.Flag()
	s.hasOutputFlag = r.Flag()
	s.skippedHeaderBits = r.Bits(3)
	s.signHiding = r.Flag()
	r.Skip(1)
	r.SkipNumbers(2)
	s.qp = 26 + r.Signed(26+48)
	r.Skip(1) // constrained prediction, which changes nothing if every block is intra
	s.maxSkipped = 2 * r.Bits(1)
	s.qpDeltas = r.Flag()
	if s.qpDeltas {
		s.qpDepth = r.Number(3)
	}
	s.chromaQP = [3]int{1: r.Signed(12), 2: r.Signed(12)}
	s.sliceChromaOffsets = r.Flag()
	r.Skip(2)
	s.bypass = r.Flag()
	s.readTiles(r)
	s.acrossSlices = r.Flag()
	if r.Flag() {
		s.sliceDeblocking = r.Flag()
		s.deblocking = readDeblocking(r)
	}
	if r.Flag() {
		s.scaling = readScaling(r)
	}
	r.Skip(1)
	r.SkipNumbers(1)
	s.headerExtension = r.Flag()
	if extended := r.Flag(); extended && r.Bits(8)&0x80 != 0 {
		if s.maxSkipped > 0 {
			s.maxSkipped += r.Number(3)
		}
		if r.Bits(2) != 0 { // prediction between components, or lists of chroma offsets
			return s, errExtension
		}
		s.offsetScale[0] = r.Number(2)
		s.offsetScale[1] = r.Number(2)
		s.offsetScale[2] = s.offsetScale[1]
	}
	if r.Failed() {
		return s, errHeader
	}
	return s, nil
}

func (s *settings) readTiles(r *bitstream.Reader) {
	const maxTrees = 1 << 12
	s.tiles = r.Flag()
	s.wavefronts = r.Flag()
	s.columns.count, s.rows.count = 1, 1
	if !s.tiles {
		return
	}
	s.columns.count += r.Number(63)
	s.rows.count += r.Number(63)
	if even := r.Flag(); !even {
		for _, d := range []*division{&s.columns, &s.rows} {
			for range d.count - 1 {
				d.sizes = append(d.sizes, 1+r.Number(maxTrees))
			}
		}
	}
	s.acrossTiles = r.Flag()
}
