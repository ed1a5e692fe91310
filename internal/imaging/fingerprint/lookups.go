package fingerprint

import (
	"math/bits"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// A Lookup is a word under which a picture's copies may be indexed.
type Lookup struct {
	Word

	// Trust has a bit under each sign of the code that an edit seldom flips. Its lowest byte is the lookup's doubt.
	Trust uint32
}

// A doubt is taken off the weight of a lookup's votes, as far as chance is likelier to explain them.
const (
	lastRankDoubt    = 8 // nearly that of the worst keypoint; the best has none
	misspellingDoubt = 4
	turnedDoubt      = 4 // of a whole picture that is turned or mirrored
)

// flipDoubts are added for a flipped term of ±1 and of ±3. A hard edit flips about a third and a seventh of those.
var flipDoubts = [...]int{4, 9}

// A Reach is the most doubt that a misspelt lookup may have.
type Reach int

const (
	// UsualReach gives about 8 lookups for a keypoint.
	UsualReach Reach = 14
	// LongReach gives about 14.
	LongReach Reach = 22

	mostSpellings = 16
)

func newLookup(word Word, sure uint32, doubt int) Lookup {
	return Lookup{Word: word, Trust: sure | uint32(doubt)}
}

func (l Lookup) doubt() int { return int(uint8(l.Trust)) }

func (l Lookup) isMisspelt() bool { return l.doubt() >= misspellingDoubt+flipDoubts[0] }

// IsOfUprightPicture reports whether this is one of the words of the whole picture, as it stands.
func (l Lookup) IsOfUprightPicture() bool { return l.IsOfPicture() && l.doubt() == 0 }

// Distance counts the signs in which a code differs from the lookup's, the sure ones
// three times. A patch is far from any whole picture.
func (l Lookup) Distance(code uint32) int {
	differing := l.Code ^ code
	return bits.OnesCount32(differing>>signShift) + 2*bits.OnesCount32(differing&l.Trust>>signShift) + int(differing&wholeBit)
}

// AppendLookups adds the picture's own words, and their likeliest misspellings.
func (f *Fingerprint) AppendLookups(lookups []Lookup, reach Reach) []Lookup {
	for rank := range f.keypoints {
		lookups = f.keypoints[rank].appendLookups(lookups, lastRankDoubt*rank/len(f.keypoints), reach)
	}
	outline := f.thumbnail.outline()
	lookups = f.thumbnail.appendLookups(lookups, outline, 0)
	for orientation := 1; orientation < len(plane.Orientations); orientation++ {
		// A symmetric picture would vote many times over.
		if turned := outline.turned(orientation); turned.likeness(outline) < 0.999 {
			lookups = f.thumbnail.appendLookups(lookups, turned, turnedDoubt)
		}
	}
	return lookups
}

// appendLookups misspells a word by flipping the signs of the terms that are nearest zero.
func (k *keypoint) appendLookups(lookups []Lookup, doubt int, reach Reach) []Lookup {
	// The first term is the blob's own brightness, which keeps its sign.
	const flippable = 1<<(listBits+1) - 2
	var below3, below5 uint64 // a bit for each term that is smaller
	for _, v := range slices.Backward(k.descriptor[:]) {
		square := int64(v) * int64(v)
		below3 = below3<<1 | uint64(square-3*3)>>63
		below5 = below5<<1 | uint64(square-5*5)>>63
	}
	signs, sure := k.descriptor.signs(), codeOf(^below5>>(listBits+1))
	lookups = append(lookups, newLookup(k.word(signs), sure, doubt))

	type spelling struct {
		signs uint64
		doubt int
	}
	spellings := append(make([]spelling, 0, mostSpellings), spelling{signs, doubt + misspellingDoubt})
	for size, ofSize := range [...]uint64{below3, below5 &^ below3} {
		flipDoubt := flipDoubts[size]
		if spellings[0].doubt+flipDoubt > int(reach) {
			break
		}
		for terms := ofSize & flippable; terms != 0 && len(spellings) < mostSpellings; terms &= terms - 1 {
			term := terms & -terms
			for _, s := range spellings {
				if s.doubt+flipDoubt <= int(reach) && len(spellings) < mostSpellings {
					spellings = append(spellings, spelling{s.signs ^ term, s.doubt + flipDoubt})
				}
			}
		}
	}
	for _, s := range spellings[1:] {
		lookups = append(lookups, newLookup(k.word(s.signs), sure, s.doubt))
	}
	return lookups
}
