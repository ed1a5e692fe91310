package clique

import "math/bits"

//go:generate go run -C ../../../dev/asm ./clique -pkg clique -out ../../method/tolerance/clique/avo_amd64.s -stubs ../../method/tolerance/clique/avo_amd64.go

// uniteNeighboursPlain sets union to all the neighbours of the listed vertices.
func uniteNeighboursPlain(union *Set, graph *Graph, list []uint16) {
	*union = Set{}
	for _, v := range list {
		for w := range union {
			union[w] |= graph[v][w]
		}
	}
}

// countNeighboursPlain counts each listed vertex's neighbours within a set.
func countNeighboursPlain(degrees []uint16, graph *Graph, list []uint16, within *Set) {
	for i, v := range list {
		degrees[i] = uint16(within.countCommon(&graph[v]))
	}
}

// packNeighboursPlain gives each listed vertex's neighbours within a set of at most
// 64, whose n-th vertex becomes bit n.
func packNeighboursPlain(rows []uint64, graph *Graph, list []uint16, within *Set) {
	clear(rows)
	packed := 0
	for w, mask := range within {
		for ; mask != 0; mask &= mask - 1 {
			at := bits.TrailingZeros64(mask)
			for i, v := range list {
				rows[i] |= graph[v][w] >> at & 1 << packed
			}
			packed++
		}
	}
}
