package tolerance

import (
	"math"
	"math/bits"

	"github.com/nearset-search/nearset/internal/method/tolerance/clique"
)

// fullGrade is the grade that stands for 1.
const fullGrade = 255

// relation is the tolerance relation. Blocks are tolerant up to a distance ε′.
// In a graded relation their grade is 1 up to ε and falls evenly to 0 at ε′
// (Ghozzi et al., eq. 18).
type relation struct {
	graded       bool
	limit        int32   // the least squared distance that is not tolerant
	outer, slope float32 // ε′, and the grade lost per unit of distance
}

func newRelation(epsilon, ramp float64) relation {
	outer := (epsilon + ramp) * unit
	r := relation{limit: int32(outer*outer) + 1}
	if ramp > 0 {
		r.graded = true
		r.outer = float32(outer)
		r.slope = float32(fullGrade / (ramp * unit))
	}
	return r
}

// grade rounds up, so that no tolerant pair has grade 0.
func (r relation) grade(square int32) uint8 {
	distance := float32(math.Sqrt(float64(float32(square))))
	return uint8(min(int32((r.outer-distance)*r.slope)+1, fullGrade))
}

// relate clears the rows of the graph's vertices, left's and right's, and joins
// the tolerant pairs across the sides. If the relation is graded, it writes
// their grades to a matrix with a row for each left point.
func (w *workspace) relate(r relation, left, right *points, grades []uint8) {
	graph := &w.search.Graph
	clear(graph[:left.tiles()*tileSize])
	clear(graph[clique.SideSize:][:right.tiles()*tileSize])
	for i := range left.tiles() {
		for j := range right.tiles() {
			measure(&w.squares, &w.near, left.tile(i), right.tile(j), r.limit)
			if w.near == [tileSize]uint16{} {
				continue
			}
			x, y := i*tileSize, j*tileSize
			if r.graded {
				w.gradeTile(r, grades[x*right.count+y:], right.count)
			}
			join(graph[x:], clique.SideSize+y, &w.near)
			transpose(&w.near)
			join(graph[clique.SideSize+y:], x, &w.near)
		}
	}
}

func (w *workspace) gradeTile(r relation, grades []uint8, stride int) {
	for i, near := range &w.near {
		for ; near != 0; near &= near - 1 {
			j := bits.TrailingZeros16(near) % tileSize
			grades[i*stride+j] = r.grade(w.squares[i][j])
		}
	}
}

// join gives a tile of rows their neighbours in the tile of vertices from first.
func join(rows []clique.Set, first int, near *[tileSize]uint16) {
	tile := (*[tileSize]clique.Set)(rows)
	word, shift := uint(first)/64, uint(first)%64
	for i := range tile {
		tile[i][word] |= uint64(near[i]) << shift
	}
}

// transpose mirrors a square of bits in its diagonal.
func transpose(rows *[tileSize]uint16) {
	var quarters [4]uint64
	for q := range quarters {
		quarters[q] = uint64(rows[4*q]) | uint64(rows[4*q+1])<<16 | uint64(rows[4*q+2])<<32 | uint64(rows[4*q+3])<<48
	}
	swap := func(a, b, shift int, mask uint64) {
		differ := (quarters[a]>>shift ^ quarters[b]) & mask
		quarters[a] ^= differ << shift
		quarters[b] ^= differ
	}
	swap(0, 2, 8, 0x00ff00ff00ff00ff)
	swap(1, 3, 8, 0x00ff00ff00ff00ff)
	swap(0, 1, 4, 0x0f0f0f0f0f0f0f0f)
	swap(2, 3, 4, 0x0f0f0f0f0f0f0f0f)
	for q, word := range quarters {
		differ := (word ^ word>>30) & 0x00000000cccccccc
		word ^= differ ^ differ<<30
		differ = (word ^ word>>15) & 0x0000aaaa0000aaaa
		word ^= differ ^ differ<<15
		rows[4*q] = uint16(word)
		rows[4*q+1] = uint16(word >> 16)
		rows[4*q+2] = uint16(word >> 32)
		rows[4*q+3] = uint16(word >> 48)
	}
}
