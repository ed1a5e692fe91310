package picture

import "image"

// A layer is a grid of samples that covers an image, with one channel or several
// interleaved.
type layer struct {
	size         image.Point // in samples
	across, down pitch
	step         int                 // bytes from one sample to the next
	row          func(y int) []uint8 // valid until the next call
}

// resample scales the pixels in part to size, one channel into each of planes.
func (l layer) resample(part image.Rectangle, size image.Point, planes ...[]uint8) {
	across := newFilter(part.Min.X, part.Max.X, size.X, l.size.X, l.across)
	down := newFilter(part.Min.Y, part.Max.Y, size.Y, l.size.Y, l.down)
	left := int(across.first[0])
	if l.step == 1 && across.copies() && down.copies() {
		for y, from := range down.first {
			copy(planes[0][y*size.X:][:size.X], l.row(int(from))[left:])
		}
		return
	}

	right := min(l.size.X, int(across.first[size.X-1])+across.taps)
	sums := make([]int32, (right-left)*l.step)
	line := make([]int16, right+across.stride)
	mixed := line[left:right]
	if l.step > 1 {
		mixed = make([]int16, len(sums))
	}
	for y, from := range down.first {
		for k, weight := range down.weights[y*down.stride:][:down.taps] {
			if weight != 0 {
				addRow(sums, l.row(int(from) + k)[left*l.step:], int32(weight))
			}
		}
		drain(mixed, sums)
		for c, plane := range planes {
			if l.step > 1 {
				for x := range right - left {
					line[left+x] = mixed[x*l.step+c]
				}
			}
			across.apply(plane[y*size.X:][:size.X], line)
		}
	}
}
