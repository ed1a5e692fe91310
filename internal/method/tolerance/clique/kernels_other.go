//go:build !amd64

package clique

func uniteNeighbours(union *Set, graph *Graph, list []uint16) {
	uniteNeighboursPlain(union, graph, list)
}

func countNeighbours(degrees []uint16, graph *Graph, list []uint16, within *Set) {
	countNeighboursPlain(degrees, graph, list, within)
}

func packNeighbours(rows []uint64, graph *Graph, list []uint16, within *Set) {
	packNeighboursPlain(rows, graph, list, within)
}
