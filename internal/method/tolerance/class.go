package tolerance

import (
	"math/rand/v2"

	"github.com/nearset-search/nearset/internal/method/tolerance/clique"
)

// blockKeys are random, so that their sum names a set of blocks. Two given sets
// share a name once in 2⁶⁴.
var blockKeys = func() (keys [clique.SideSize]uint64) {
	random := rand.NewPCG(1, 1)
	for i := range keys {
		keys[i] = random.Uint64()
	}
	return keys
}()

// class measures the tolerance classes of a search one after another. Each
// shares its first members with the one before, whose sums are kept.
type class struct {
	sets   [2]*blockSet
	across []uint8 // grades between the pictures; nil when the relation is crisp

	blocks [2][clique.SideSize]uint16
	sums   [2*clique.SideSize + 1]sums // over the first so many members
}

// sums describe a set of blocks, picture by picture.
type sums struct {
	names  [2]uint64
	counts [2]int32
	grades [2]int32 // of the picture's members, each with every member
}

// update moves on to the next class of a search.
func (c *class) update(members []uint16, kept int) *sums {
	for i := kept; i < len(members); i++ {
		side, block := members[i]/clique.SideSize&1, members[i]%clique.SideSize
		s := &c.sums[i+1]
		*s = c.sums[i]
		if c.across != nil {
			c.addGrades(s, side, block)
		}
		s.names[side] += blockKeys[block]
		s.counts[side]++
	}
	return &c.sums[len(members)]
}

func (c *class) addGrades(s *sums, side, block uint16) {
	own := c.sets[side]
	within := sumAt(own.grades[int(block)*own.count:], c.blocks[side][:s.counts[side]], 1)
	start, stride := int(block)*c.sets[1].count, 1
	if side == 1 {
		start, stride = int(block), c.sets[1].count
	}
	across := sumAt(c.across[start:], c.blocks[1-side][:s.counts[1-side]], stride)
	s.grades[side] += fullGrade + 2*within + across
	s.grades[1-side] += across
	c.blocks[side][s.counts[side]] = block
}

func sumAt(grades []uint8, blocks []uint16, stride int) (sum int32) {
	for _, block := range blocks {
		sum += int32(grades[int(block)*stride])
	}
	return sum
}

// cardinalities returns |C∩X| and |C∩Y|. In a fuzzy class a member counts for
// the mean of its grades with all the members.
func (c *class) cardinalities(s *sums) (inLeft, inRight float64) {
	if c.across == nil {
		return float64(s.counts[0]), float64(s.counts[1])
	}
	full := float64(fullGrade * (s.counts[0] + s.counts[1]))
	return float64(s.grades[0]) / full, float64(s.grades[1]) / full
}

// tally holds Σ|C|·balance(C) and Σ|C| over some classes.
type tally struct{ balanced, size float64 }

// add counts t so many times. The conversions keep the compiler from fusing
// operations, which would round differently from one processor to another.
func (sum *tally) add(t tally, times float64) {
	sum.balanced += float64(times * t.balanced)
	sum.size += float64(times * t.size)
}
