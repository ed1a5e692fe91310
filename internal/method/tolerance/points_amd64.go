package tolerance

import "golang.org/x/sys/cpu"

func init() {
	switch {
	case cpu.X86.HasAVX512VNNI:
		measure = measureVNNI
	case cpu.X86.HasAVX2:
		measure = measureAVX2
	}
}
