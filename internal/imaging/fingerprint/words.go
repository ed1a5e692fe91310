package fingerprint

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// A Word is a patch, or a whole picture, as an inverted index holds it. The signs of
// its most robust terms name a list, and the other signs tell it from the rest of that list.
type Word struct {
	List uint32 // below Lists
	Code uint32
}

const (
	listBits = 22
	// Lists is how many inverted lists there are.
	Lists = 1 << listBits

	// From its top, a code is signs, the most robust first, so that near codes tend to sort together.
	// Then come the mark of a whole picture's word, the patch's scale and angle, and whether it was mirrored to make the word.
	signBits   = 23
	signShift  = 32 - signBits
	wholeBit   = 1 << (signShift - 1)
	scaleShift = angleShift + angleBits
	scaleBits  = 3 // in half octaves
	angleShift = 1
	angleBits  = 4
	mirrorBit  = 1

	indexedKeypoints = 112
	outlineTables    = 6
)

// IsOfPicture reports whether the word is that of a whole picture, and not of a patch.
func (w Word) IsOfPicture() bool { return w.Code&wholeBit != 0 }

// Words returns what an image is indexed under: at most 118 words.
func (f *Fingerprint) Words() []Word {
	keypoints := f.keypoints[:min(len(f.keypoints), indexedKeypoints)]
	words := make([]Word, 0, len(keypoints)+outlineTables)
	for i := range keypoints {
		words = append(words, keypoints[i].word(keypoints[i].descriptor.signs()))
	}
	for _, lookup := range f.thumbnail.appendLookups(nil, f.thumbnail.outline(), 0) {
		words = append(words, lookup.Word)
	}
	return words
}

// handedness is the first sine term. A patch is mirrored, if need be, to make it
// positive, so that it has the same word as its mirror image.
const handedness = 3

// word returns the keypoint's word, if its terms have the given signs.
func (k *keypoint) word(signs uint64) Word {
	mirrored := signs>>handedness&1 == 1
	if mirrored {
		signs ^= sines
	}
	// The handedness is left out.
	const below = 1<<handedness - 1
	signs = signs&below | signs>>1&^below

	code := codeOf(signs>>listBits) | uint32(turnOf(k.angle)>>(8-angleBits))<<angleShift
	// A float's exponent and the first bit of its fraction count half octaves, near enough.
	code |= math.Float32bits(k.scale) >> 22 % (1 << scaleBits) << scaleShift
	if mirrored {
		code |= mirrorBit
	}
	return Word{List: listOf(signs), Code: code}
}

// listOf takes the first signs. Multiplying by an odd number spreads the common spellings over the lists, one to one.
func listOf(signs uint64) uint32 { return uint32(signs) * 0x9e3779b1 % Lists }

// codeOf puts the first signs at the top of a code.
func codeOf(signs uint64) uint32 { return bits.Reverse32(uint32(signs) % (1 << signBits)) }

const (
	outlineListBits = 20
	outlineWordBits = outlineListBits + signBits
	outlineTerms    = len(outline{}) + 8 // and its colour
)

// hyperplanes are random, so that two outlines differ in a share of their signs that is the angle between them over π.
var hyperplanes = sync.OnceValue(func() []float32 {
	random := rand.New(rand.NewPCG(1, 1))
	normals := make([]float32, outlineTables*outlineWordBits*outlineTerms)
	for i := range normals {
		first, second := random.Uint64()>>56, random.Uint64()>>56
		normals[i] = float32(first) - float32(second)
	}
	return normals
})

// appendLookups adds the words of the whole picture. Its colour counts as far as it lacks detail.
func (t thumbnail) appendLookups(lookups []Lookup, o outline, doubt int) []Lookup {
	// surely is the median distance of a hyperplane from a point of unit length.
	const surely = 70
	var point [outlineTerms]float32
	copy(point[:], o[:])
	for c, level := range t.colour {
		sin, cos := math.Sincos(float64(level) * math.Pi / 128)
		point[len(o)+2*c] = o[0] * float32(sin)
		point[len(o)+2*c+1] = o[0] * float32(cos)
	}
	var sides [outlineTables * outlineWordBits]float32
	vector.MatVec(hyperplanes(), point[:], sides[:])
	for table := range outlineTables {
		var signs, sure uint64
		for i, side := range sides[table*outlineWordBits:][:outlineWordBits] {
			signs |= uint64(math.Float32bits(side)>>31) << i
			sure |= uint64(math.Float32bits(surely-plane.Abs(side))>>31) << i
		}
		word := Word{List: listOf(signs % (1 << outlineListBits)), Code: wholeBit | codeOf(signs>>outlineListBits)}
		lookups = append(lookups, newLookup(word, codeOf(sure>>outlineListBits), doubt))
	}
	return lookups
}
