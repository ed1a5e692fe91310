package picture

import "bytes"

// hevcMatrix reads the colour matrix from the sequence parameter set in an hvcC
// box. The decoder returns YCbCr without saying which kind, and many files say so
// nowhere else.
func hevcMatrix(hvcC fields) matrix {
	const sequenceParameterSet = 33
	hvcC.take(22)
	for range hvcC.number(1) {
		kind, count := hvcC.number(1)&63, hvcC.number(2)
		for ; count > 0 && len(hvcC) > 0; count-- {
			if unit := hvcC.take(hvcC.number(2)); kind == sequenceParameterSet {
				s := syntax{data: bytes.ReplaceAll(unit, []byte{0, 0, 3}, []byte{0, 0})}
				s.skipToUsability()
				return s.usabilityMatrix()
			}
		}
	}
	return jfif
}

// syntax reads the elements of ITU-T H.265. Past the end they are zero.
type syntax struct {
	data []byte
	at   int // in bits
}

func (s *syntax) bits(n int) (v int) {
	for range n {
		v <<= 1
		if s.at/8 < len(s.data) {
			v |= int(s.data[s.at/8] >> (7 - s.at%8) & 1)
		}
		s.at++
	}
	return v
}

func (s *syntax) flag() bool { return s.bits(1) == 1 }

func (s *syntax) skipIf(present bool, bits int) {
	if present {
		s.at += bits
	}
}

// count reads an Exp-Golomb number. None that matters here is above 64.
func (s *syntax) count() int {
	zeros := 0
	for zeros < 30 && !s.flag() {
		zeros++
	}
	return min(1<<zeros-1+s.bits(zeros), 64)
}

func (s *syntax) skipNumbers(n int) {
	for range n {
		s.count()
	}
}

// skipToUsability steps over a sequence parameter set (7.3.2.2) up to its video
// usability information.
func (s *syntax) skipToUsability() {
	s.at += 20
	subLayers := s.bits(3)
	s.at += 1 + 96 // profile, tier and level
	details := 0
	for range subLayers {
		details += 88 * s.bits(1)
		details += 8 * s.bits(1)
	}
	s.skipIf(subLayers > 0, 2*(8-subLayers)+details)
	s.skipNumbers(1)
	s.skipIf(s.count() == 3, 1)  // chroma format
	s.skipNumbers(2)             // size
	s.skipNumbers(4 * s.bits(1)) // conformance window
	s.skipNumbers(2)             // bit depths
	orderBits := s.count() + 4
	s.skipNumbers(3 + 3*subLayers*s.bits(1)) // buffering
	s.skipNumbers(6)                         // block sizes
	if enabled := s.flag(); enabled && s.flag() {
		s.skipScalingLists()
	}
	s.at += 2
	if s.flag() { // PCM
		s.at += 8
		s.skipNumbers(2)
		s.at++
	}
	s.skipReferenceSets()
	if s.flag() { // long-term references
		n := s.count()
		s.at += n * (orderBits + 1)
	}
	s.at += 2
}

// skipScalingLists follows 7.3.4.
func (s *syntax) skipScalingLists() {
	for size, lists := range [...]int{6, 6, 6, 2} {
		for range lists {
			if s.flag() {
				s.skipNumbers([...]int{16, 64, 65, 65}[size])
			} else {
				s.skipNumbers(1)
			}
		}
	}
}

// skipReferenceSets follows 7.3.7.
func (s *syntax) skipReferenceSets() {
	pictures := 0
	for set := range s.count() {
		if set > 0 && s.flag() { // predicted from the set before
			s.at++
			s.skipNumbers(1)
			for range pictures + 1 {
				if used := s.flag(); !used && !s.flag() {
					pictures--
				}
			}
			pictures++
			continue
		}
		pictures = s.count() + s.count()
		for range pictures {
			s.skipNumbers(1)
			s.at++
		}
	}
}

// usabilityMatrix follows E.2.1.
func (s *syntax) usabilityMatrix() matrix {
	if !s.flag() {
		return video601
	}
	s.skipIf(s.flag() && s.bits(8) == 255, 32) // aspect ratio
	s.skipIf(s.flag(), 1)                      // overscan
	if !s.flag() {
		return video601
	}
	s.at += 3
	fullRange, code := s.flag(), 0
	if s.flag() {
		s.at += 16 // primaries and transfer curve
		code = s.bits(8)
	}
	return codedMatrix(code, fullRange)
}
