package fingerprint

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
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
	mostSpellings    = 16
)

// Words returns what an image is indexed under: at most 118 words.
func (f *Fingerprint) Words() []Word {
	keypoints := f.keypoints[:min(len(f.keypoints), indexedKeypoints)]
	words := make([]Word, 0, len(keypoints)+outlineTables)
	for i := range keypoints {
		words = append(words, keypoints[i].word(keypoints[i].signs(), keypoints[i].isLeftHanded()))
	}
	return f.thumbnail.appendWords(words, f.thumbnail.outline())
}

// Lookups returns the words under which this picture's copies may be indexed: each of
// its own, and the likeliest misspellings of it, up to spellings in all (1 to 16).
func (f *Fingerprint) Lookups(spellings int) []Word {
	words := make([]Word, 0, len(f.keypoints)*spellings+outlineTables*len(plane.Orientations))
	for i := range f.keypoints {
		words = f.keypoints[i].appendSpellings(words, spellings)
	}
	outline := f.thumbnail.outline()
	for orientation := range plane.Orientations {
		// A symmetric picture would vote many times over.
		if turned := outline.turned(orientation); orientation == 0 || turned.likeness(outline) < 0.999 {
			words = f.thumbnail.appendWords(words, turned)
		}
	}
	return words
}

// handedness is the first sine term. A patch is mirrored, if need be, to make it
// positive, so that it has the same word as its mirror image.
var handedness = sync.OnceValue(func() int {
	return slices.IndexFunc(harmonics().orders, func(order int) bool { return order > 0 }) + 1
})

func (k *keypoint) isLeftHanded() bool { return k.descriptor[handedness()] < 0 }

// signs returns a bit for each term.
func (k *keypoint) signs() (signs uint64) {
	for i, v := range &k.descriptor {
		signs |= uint64(uint8(v)>>7) << i
	}
	return signs
}

func (k *keypoint) word(signs uint64, mirrored bool) Word {
	if mirrored {
		signs ^= harmonics().sines
	}
	// The handedness is left out.
	below := uint64(1)<<handedness() - 1
	signs = signs&below | signs>>1&^below

	code := codeOf(signs>>listBits) | uint32(turnOf(k.angle)>>(8-angleBits))<<angleShift
	// A float's exponent and the first bit of its fraction count half octaves, near enough.
	code |= math.Float32bits(k.scale) >> 22 % (1 << scaleBits) << scaleShift
	if mirrored {
		code |= mirrorBit
	}
	// Multiplying by an odd number spreads the common spellings over the lists, one to one.
	return Word{List: uint32(signs) * 0x9e3779b1 % Lists, Code: code}
}

// codeOf puts the first signs at the top of a code.
func codeOf(signs uint64) uint32 { return bits.Reverse32(uint32(signs) % (1 << signBits)) }

// appendSpellings flips the signs of the terms that are nearest zero.
func (k *keypoint) appendSpellings(words []Word, count int) []Word {
	type spelling struct {
		flipped  uint32 // of the terms, the handedness among them
		distance int
	}
	var room [2][mostSpellings]spelling
	best, spare := room[0][:1], room[1][:0]
	for term, v := range k.descriptor[:listBits+1] {
		distance := int(max(v, -v)) + 1
		if len(best) == count && distance >= best[count-1].distance {
			continue
		}
		// Merge the spellings so far with the same ones, this term flipped.
		for plain, flipped := 0, 0; len(spare) < min(count, 2*len(best)); {
			if plain < len(best) && best[plain].distance <= best[flipped].distance+distance {
				spare = append(spare, best[plain])
				plain++
			} else {
				spare = append(spare, spelling{best[flipped].flipped | 1<<term, best[flipped].distance + distance})
				flipped++
			}
		}
		best, spare = spare, best[:0]
	}
	signs := k.signs()
	for _, s := range best {
		mirrored := k.isLeftHanded() != (s.flipped>>handedness()&1 == 1)
		words = append(words, k.word(signs^uint64(s.flipped), mirrored))
	}
	return words
}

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

// appendWords adds the words of the whole picture. Its colour counts as far as it lacks detail.
func (t thumbnail) appendWords(words []Word, o outline) []Word {
	var point [outlineTerms]float32
	copy(point[:], o[:])
	for c, level := range t.colour {
		sin, cos := math.Sincos(float64(level) * math.Pi / 128)
		point[len(o)+2*c], point[len(o)+2*c+1] = o[0]*float32(sin), o[0]*float32(cos)
	}
	var sides [outlineTables * outlineWordBits]float32
	vector.MatVec(hyperplanes(), point[:], sides[:])
	for table := range outlineTables {
		var signs uint64
		for i, side := range sides[table*outlineWordBits:][:outlineWordBits] {
			signs |= uint64(math.Float32bits(side)>>31) << i
		}
		words = append(words, Word{List: uint32(signs) % (1 << outlineListBits) * 0x9e3779b1 % Lists, Code: wholeBit | codeOf(signs>>outlineListBits)})
	}
	return words
}
