package sketch

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Constants of the candidate search.
const (
	// Dimensions is the length of one key or probe.
	Dimensions = 512
	// Candidates is how many of the nearest keys to verify for each probe.
	Candidates = 8
	// MinDot is the least dot product worth verifying: a cosine of 0.2.
	MinDot = keyLength * keyLength / 5

	keyLength = 512
)

// A key is a bag of the thumbnail's patches, taken at every position and at
// several scales, so it hardly changes when the frame does. Each patch is described
// by its lowest cosine terms. The signs of some terms spell a word, and the later
// ones are the patch's vote for that word.
const (
	patchSide = 12
	orders    = 6
	poseTerms = 3
	wordTerms = 9
	voteTerms = 8
	termCount = poseTerms + wordTerms + voteTerms
)

var scales = [...]int{44, 37, 32, 27}

// A term is a product of cosines with so many half periods across and down a patch.
type term struct{ across, down int }

var terms = [termCount]term{
	{0, 1}, {1, 0}, {1, 1},
	{0, 2}, {2, 0}, {1, 2}, {2, 1}, {2, 2}, {0, 3}, {3, 0}, {1, 3}, {3, 1},
	{2, 3}, {3, 2}, {0, 4}, {4, 0}, {1, 4}, {4, 1}, {0, 5}, {5, 0},
}

var cosines = func() (c [orders][patchSide]float32) {
	for order := range c {
		for i := range patchSide {
			c[order][i] = float32(math.Cos(math.Pi*float64(order)*(float64(i)+0.5)/patchSide) / patchSide)
		}
	}
	return c
}()

// poses[o][k] says where term k of a patch comes from once the patch is given
// orientation o, and by what it is multiplied.
var poses = func() (p [orientations][termCount]struct {
	from   int
	factor float32
},
) {
	for o := range orientations {
		for k, t := range terms {
			if o&swapped != 0 {
				t = term{t.down, t.across}
			}
			factor := float32(1)
			if (o&flippedX != 0 && t.across%2 == 1) != (o&flippedY != 0 && t.down%2 == 1) {
				factor = -1
			}
			if t.across*t.down == 0 { // horizons and walls say little about which picture it is
				factor *= 0.6
			}
			p[o][k].from, p[o][k].factor = slices.Index(terms[:], t), factor
		}
	}
	return p
}()

// shelves folds the words into a key, as a count sketch does: each word adds its
// votes to a run of dimensions, under signs of its own.
var shelves = func() (s [1 << wordTerms]struct{ first, signs int }) {
	random := rand.New(rand.NewPCG(1, 1))
	for word, place := range random.Perm(len(s)) {
		s[word].first, s[word].signs = place*voteTerms%Dimensions, random.IntN(1<<voteTerms)
	}
	return s
}()

type bag [1 << wordTerms][voteTerms]float32

// Keys returns the packed vectors under which an image is filed. It costs several
// times as much as Make. A damaged sketch gets a vector of zeros, which is near nothing.
func Keys(sketch []byte) []byte {
	t, ok := read(sketch)
	if !ok {
		return make([]byte, Dimensions)
	}
	var b bag
	for _, side := range scales {
		b.addPatches(t.luma.scaled(side, 1.3))
	}
	return b.key()
}

func (b *bag) addPatches(p plane) {
	var across [orders]plane
	for order := range across {
		across[order] = newPlane(p.width-patchSide+1, p.height)
		for y := range p.height {
			mix(across[order].row(y), p.row(y), cosines[order][:], 1)
		}
	}
	width := across[0].width
	values := newPlane(width*(p.height-patchSide+1), termCount)
	for k, t := range terms {
		mix(values.row(k), across[t.across].pix, cosines[t.down][:], width)
	}
	for i := range values.width {
		b.add(values.pix[i:], values.width)
	}
}

// add counts a patch whose terms lie stride apart.
func (b *bag) add(patch []float32, stride int) {
	// Bring the patch into the pose in which its first three terms are positive and
	// it slopes more across than down. Mirrored and turned copies then agree.
	negative := func(v float32) uint32 { return math.Float32bits(v) >> 31 }
	down, across := patch[0], patch[stride]
	inverted := negative(down) ^ negative(across) ^ negative(patch[2*stride])
	pose := &poses[orientation(negative(across)^inverted)*flippedX|orientation(negative(down)^inverted)*flippedY|
		orientation(negative(abs(across)-abs(down)))*swapped]
	var v [termCount]float32
	for k := range v {
		v[k] = patch[pose[k].from*stride] * pose[k].factor
	}

	var word uint32
	for _, value := range v[poseTerms:][:wordTerms] {
		word = word<<1 | negative(value) ^ inverted
	}
	vote := v[poseTerms+wordTerms:]
	energy := float32(1e-6)
	for _, value := range vote {
		energy += value * value
	}
	// Flat patches and straight edges count for little. A patch and its negative vote
	// against each other, so that unrelated keys have an expected product of zero.
	corner, edge := abs(v[2])+abs(v[5])+abs(v[6])+abs(v[7]), abs(v[1])+abs(v[4])+abs(v[9])
	weight := corner / ((corner + edge/2 + 2) * sqrt(energy))
	votes := &b[word]
	for k, value := range vote {
		votes[k] += weight * value
	}
}

func (b *bag) key() []byte {
	var sums [Dimensions]float32
	for word := range b {
		// A word that repeats, as in a texture, counts little more than one that does not.
		scale, shelf := 1/(length(b[word][:])+2), shelves[word]
		for k, v := range b[word] {
			sums[shelf.first+k] += v * scale * float32(shelf.signs>>k&1*2-1)
		}
	}
	key := make([]byte, Dimensions)
	scale := keyLength / max(length(sums[:]), 0.1)
	for i, v := range sums {
		key[i] = quantise(v * scale)
	}
	return key
}

func length(v []float32) float32 {
	var sum float32
	for _, x := range v {
		sum += x * x
	}
	return sqrt(sum)
}

// quantise rounds v to a signed byte of package vector.
func quantise(v float32) byte { return byte(min(max(int32(v+1024.5)-1024, -127), 127)) }
