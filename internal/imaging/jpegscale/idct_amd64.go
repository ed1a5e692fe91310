package jpegscale

import "golang.org/x/sys/cpu"

func inverse(pix []uint8, stride int, row []int16, quant *block, across, down *basis) {
	if !cpu.X86.HasAVX2 {
		inversePlain(pix, stride, row, quant, across, down)
		return
	}
	_ = pix[(down.n-1)*stride+(len(row)/64-1)*across.n+7]
	inverseAVX2(&pix[0], stride, row, quant, &across.byFrequency, across.n, &down.bySample, down.n)
}

//go:noescape
func inverseAVX2(pix *uint8, stride int, row []int16, quant, across *[64]int16, width int, down *[8][8]int16, height int)
