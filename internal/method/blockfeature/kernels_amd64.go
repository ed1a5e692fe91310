package blockfeature

import "golang.org/x/sys/cpu"

func sumChroma(sums *[4][lanes]int32, colours *[3][blockArea]uint8, t *luvTables) {
	if cpu.X86.HasAVX2 {
		sumChromaAVX2(sums, colours, &t.linear, &t.mix, &t.lightness)
	} else {
		sumChromaPlain(sums, colours, t)
	}
}

func countEdges(surround *[surroundSide * surroundSide]uint8) (count, upright int32) {
	if cpu.X86.HasAVX2 {
		return countEdgesAVX2(surround, edgeModulus)
	}
	return countEdgesPlain(surround)
}

func project(sums *[2 * moments]int32, grey *[blockArea]uint8, basis *[2 * moments][blockArea]int16) {
	if cpu.X86.HasAVX2 {
		projectAVX2(sums, grey, basis)
	} else {
		projectPlain(sums, grey, basis)
	}
}
