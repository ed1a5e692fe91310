//go:build !amd64

package jpegscale

func inverse(pix []uint8, stride int, row []int16, quant *block, across, down *basis) {
	inversePlain(pix, stride, row, quant, across, down)
}
