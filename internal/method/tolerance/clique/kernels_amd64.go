package clique

import "golang.org/x/sys/cpu"

// Branches, not function values, choose the kernels, so that sets stay on the stack.
var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

func uniteNeighbours(union *Set, graph *Graph, list []uint16) {
	if accelerated {
		uniteNeighboursAVX2(&union[0], &graph[0][0], list)
	} else {
		uniteNeighboursPlain(union, graph, list)
	}
}

func countNeighbours(degrees []uint16, graph *Graph, list []uint16, within *Set) {
	if accelerated {
		countNeighboursPOPCNT(degrees, &graph[0][0], list, &within[0])
	} else {
		countNeighboursPlain(degrees, graph, list, within)
	}
}

func packNeighbours(rows []uint64, graph *Graph, list []uint16, within *Set) {
	if accelerated {
		packNeighboursBMI2(rows, &graph[0][0], list, &within[0])
	} else {
		packNeighboursPlain(rows, graph, list, within)
	}
}
