package histogram

import "golang.org/x/sys/cpu"

func overlap(a, b *histogram) (lesser, greater uint32) {
	if !cpu.X86.HasAVX2 {
		return overlapPlain(a, b)
	}
	return overlapAVX2((*[bins]uint8)(a), (*[bins]uint8)(b))
}
