package hevc

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/bitstream"
)

// Chroma formats.
const (
	grey = iota
	chroma420
	chroma422
	chroma444
)

// A sequence is a sequence parameter set (7.3.2.2). Sizes of blocks are logarithms.
type sequence struct {
	id     int
	chroma int
	size   image.Point
	window image.Rectangle // the part that is shown
	depth  [3]int

	minCoding, tree            int
	minTransform, maxTransform int
	transformDepth             int
	scaling                    *scalingLists // nil if they are not used
	offsets                    bool          // sample adaptive offsets
	strongSmoothing            bool

	pcmDepth       [3]int
	minPCM, maxPCM int
	pcmUnfiltered  bool

	// What it takes to step over the references in a slice's header.
	orderBits      int
	referenceSets  []int // the number of pictures in each
	longTerm       bool
	longTermCount  int
	temporalMotion bool

	matrix    int
	fullRange bool
}

const errExtension = UnsupportedError("HEIC with HEVC's extended coding tools")

// subsampling is the logarithm of the pixels to a sample of component c.
func (s *sequence) subsampling(c int) image.Point {
	if c == 0 {
		return image.Point{}
	}
	return [...]image.Point{chroma420: {1, 1}, chroma422: {1, 0}, chroma444: {}}[s.chroma]
}

func (s *sequence) components() int {
	if s.chroma == grey {
		return 1
	}
	return 3
}

func readSequence(r *bitstream.Reader) (*sequence, error) {
	const unspecifiedMatrix, maxSide = 2, 1 << 16
	r.Skip(4)
	subLayers := r.Bits(3)
	r.Skip(1)
	skipProfile(r, subLayers)
	s := &sequence{id: r.Number(15), chroma: r.Number(3), matrix: unspecifiedMatrix}
	if s.chroma == chroma444 && r.Flag() {
		return s, UnsupportedError("HEIC with separately coded colour planes")
	}
	s.size = image.Pt(r.Number(maxSide), r.Number(maxSide))
	s.window.Max = s.size
	if r.Flag() {
		unit := s.subsampling(1)
		s.window.Min.X = r.Number(maxSide) << unit.X
		s.window.Max.X -= r.Number(maxSide) << unit.X
		s.window.Min.Y = r.Number(maxSide) << unit.Y
		s.window.Max.Y -= r.Number(maxSide) << unit.Y
	}
	s.depth[0] = 8 + r.Number(8)
	s.depth[1] = 8 + r.Number(8)
	s.depth[2] = s.depth[1]
	s.orderBits = 4 + r.Number(12)
	r.SkipNumbers(3 + 3*subLayers*r.Bits(1)) // buffering
	s.readTools(r)
	s.readReferences(r)
	s.strongSmoothing = r.Flag()
	if r.Flag() {
		s.readUsability(r, subLayers)
	}
	switch {
	case r.Invalid() || !s.valid():
		return s, errHeader
	case max(s.depth[0], s.depth[1]) > 12:
		return s, UnsupportedError("HEIC of more than 12 bits")
	case usesExtensions(r):
		return s, errExtension
	}
	return s, nil
}

func skipProfile(r *bitstream.Reader, subLayers int) {
	r.Skip(96)
	details := 0
	for range subLayers {
		details += 88 * r.Bits(1)
		details += 8 * r.Bits(1)
	}
	r.SkipIf(subLayers > 0, 2*(8-subLayers)+details)
}

func (s *sequence) readTools(r *bitstream.Reader) {
	s.minCoding = 3 + r.Number(3)
	s.tree = s.minCoding + r.Number(3)
	s.minTransform = 2 + r.Number(3)
	s.maxTransform = s.minTransform + r.Number(3)
	r.SkipNumbers(1)
	s.transformDepth = r.Number(4)
	if r.Flag() {
		s.scaling = defaultScaling()
		if r.Flag() {
			s.scaling = readScaling(r)
		}
	}
	r.Skip(1)
	s.offsets = r.Flag()
	if r.Flag() {
		s.pcmDepth[0] = 1 + r.Bits(4)
		s.pcmDepth[1] = 1 + r.Bits(4)
		s.pcmDepth[2] = s.pcmDepth[1]
		s.minPCM = 3 + r.Number(2)
		s.maxPCM = s.minPCM + r.Number(2)
		s.pcmUnfiltered = r.Flag()
	}
}

func (s *sequence) valid() bool {
	whole := (s.size.X|s.size.Y)&(1<<s.minCoding-1) == 0
	blocks := s.tree >= 4 && s.tree <= 6 && s.minTransform < s.minCoding && s.maxTransform <= min(s.tree, 5)
	return whole && blocks && !s.window.Empty() && s.pcmDepth[0] <= s.depth[0] && s.pcmDepth[1] <= s.depth[1]
}

func (s *sequence) readReferences(r *bitstream.Reader) {
	for range r.Number(64) {
		s.referenceSets = append(s.referenceSets, s.readReferenceSet(r, false))
	}
	s.longTerm = r.Flag()
	if s.longTerm {
		s.longTermCount = r.Number(32)
		r.Skip(s.longTermCount * (s.orderBits + 1))
	}
	s.temporalMotion = r.Flag()
}

// readReferenceSet follows 7.3.7, and returns the number of pictures in the set.
func (s *sequence) readReferenceSet(r *bitstream.Reader, inSlice bool) (pictures int) {
	if len(s.referenceSets) == 0 || !r.Flag() {
		pictures = r.Number(16) + r.Number(16)
		for range pictures {
			r.SkipNumbers(1)
			r.Skip(1)
		}
		return pictures
	}
	model := len(s.referenceSets) - 1
	if inSlice {
		model -= r.Number(model)
	}
	r.Skip(1)
	r.SkipNumbers(1)
	for range s.referenceSets[model] + 1 {
		if used := r.Flag(); used || r.Flag() {
			pictures++
		}
	}
	return pictures
}

// readUsability follows E.2.1.
func (s *sequence) readUsability(r *bitstream.Reader, subLayers int) {
	r.SkipIf(r.Flag() && r.Bits(8) == 255, 32) // aspect ratio
	r.SkipIf(r.Flag(), 1)                      // overscan
	if r.Flag() {
		r.Skip(3)
		s.fullRange = r.Flag()
		if r.Flag() {
			r.Skip(16) // primaries and transfer curve
			s.matrix = r.Bits(8)
		}
	}
	r.SkipNumbers(2 * r.Bits(1)) // chroma position
	r.Skip(3)
	r.SkipNumbers(4 * r.Bits(1)) // display window
	if r.Flag() {                // timing
		r.Skip(64)
		r.SkipNumbers(r.Bits(1))
		if r.Flag() {
			skipBufferModel(r, subLayers)
		}
	}
	if r.Flag() { // restrictions
		r.Skip(3)
		r.SkipNumbers(5)
	}
}

// skipBufferModel follows E.2.2.
func skipBufferModel(r *bitstream.Reader, subLayers int) {
	models, subPictures := r.Bits(1)+r.Bits(1), 0
	if models > 0 {
		subPictures = r.Bits(1)
		r.Skip(23 + 23*subPictures)
	}
	for range subLayers + 1 {
		lowDelay, buffers := false, 1
		if fixedRate := r.Flag(); fixedRate || r.Flag() {
			r.SkipNumbers(1)
		} else {
			lowDelay = r.Flag()
		}
		if !lowDelay {
			buffers += r.Number(31)
		}
		for range models * buffers {
			r.SkipNumbers(2 + 2*subPictures)
			r.Skip(1)
		}
	}
}

// usesExtensions reports a tool of the range or screen extensions that changes intra pictures.
func usesExtensions(r *bitstream.Reader) bool {
	const rangeTools, screenTools, interOnly = 0x80, 0x10, 0b000100100
	if !r.Flag() {
		return false
	}
	present := r.Bits(8)
	return present&screenTools != 0 || present&rangeTools != 0 && r.Bits(9)&^interOnly != 0
}
