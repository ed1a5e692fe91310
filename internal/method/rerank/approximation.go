package rerank

import "math/bits"

// approximator finds both approximations of a neighbourhood X. The upper one holds each y
// whose neighbourhood meets X, the lower one each y whose neighbourhood has enough members in X.
//
// It counts |N(y) ∩ X| for 64 y at once, by adding up, for each z in X, the set of the y
// that have z. The counters are bit-sliced: a word holds one binary digit of all 64.
type approximator struct {
	neighbourhoods [][]int32

	// holders[w][z] is word w of the set of the y that have z in N(y). One more z, which
	// no neighbourhood has, stands for nobody.
	holders [][]uint64

	// start is the digits at which counters begin, so that they overflow at enough members.
	start  [mostDigits]uint64
	digits int

	members []int32 // of X, filled up with nobody to a multiple of four
}

// mostDigits count to the largest neighbourhood of any method.
const mostDigits = 8

func newApproximator(neighbourhoods [][]int32, enough int) *approximator {
	universe := len(neighbourhoods)
	a := &approximator{neighbourhoods: neighbourhoods, holders: make([][]uint64, len(newSet(universe)))}
	for w := range a.holders {
		a.holders[w] = make([]uint64, universe+1)
	}
	for y, others := range neighbourhoods {
		holders, bit := a.holders[y/wordBits], uint64(1)<<(y%wordBits)
		holders[y] |= bit
		for _, z := range others {
			holders[z] |= bit
		}
	}
	a.digits = max(2, bits.Len(uint(enough-1)))
	for digit := range a.digits {
		a.start[digit] = -uint64((1<<a.digits - enough) >> digit & 1)
	}
	a.members = make([]int32, (len(neighbourhoods[0])+4)/4*4)
	for i := range a.members {
		a.members[i] = int32(universe)
	}
	return a
}

// of sets lower and upper to the approximations of N(x).
func (a *approximator) of(x int, lower, upper set) {
	a.members[0] = int32(x)
	copy(a.members[1:], a.neighbourhoods[x])
	for w, holders := range a.holders {
		lower[w], upper[w] = a.count(holders)
	}
}

// count adds up the members' words, four at a time. It returns the bits that enough of them
// have, and those that any has.
func (a *approximator) count(holders []uint64) (enough, some uint64) {
	counter := a.start
	ones, twos, higher := counter[0], counter[1], counter[2:a.digits]
	for members := a.members; len(members) >= 4; members = members[4:] {
		var firstTwo, secondTwo, carry uint64
		ones, firstTwo = addBits(ones, holders[members[0]], holders[members[1]])
		some |= holders[members[0]] | holders[members[1]]
		ones, secondTwo = addBits(ones, holders[members[2]], holders[members[3]])
		some |= holders[members[2]] | holders[members[3]]
		twos, carry = addBits(twos, firstTwo, secondTwo)
		for i, digit := range higher {
			higher[i] = digit ^ carry
			carry &= digit
		}
		enough |= carry
	}
	return enough, some
}

// addBits is 64 full adders.
func addBits(a, b, c uint64) (sum, carry uint64) {
	odd := a ^ b
	return odd ^ c, a&b | odd&c
}
