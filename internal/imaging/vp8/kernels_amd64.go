package vp8

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../dev/asm ./vp8 -out ../../imaging/vp8/avo_amd64.s -stubs ../../imaging/vp8/avo_amd64.go -pkg vp8

var vectorised = cpu.X86.HasAVX2

func predictBlock(p plane, corner int, b *blend) {
	if vectorised {
		predictBlockAVX2(&p.pix[corner], p.stride, (*[16]uint8)(b))
	} else {
		predictBlockPlain(p, corner, b)
	}
}

func addResidual(p plane, corner int, b *block) {
	if vectorised {
		addResidualAVX2(&p.pix[corner], p.stride, (*[16]int16)(b))
	} else {
		addResidualPlain(p, corner, b)
	}
}

func filterEdge(e *edge) {
	first, second := &e.first[0], &e.second[0]
	switch {
	case !vectorised:
		filterEdgePlain(e)
	case e.upright && e.outer:
		filterUprightOuterAVX2(first, second, e.stride, e.across, e.beside, e.busy)
	case e.upright:
		filterUprightInnerAVX2(first, second, e.stride, e.across, e.beside, e.busy)
	case e.outer:
		filterLevelOuterAVX2(first, second, e.stride, e.across, e.beside, e.busy)
	default:
		filterLevelInnerAVX2(first, second, e.stride, e.across, e.beside, e.busy)
	}
}
