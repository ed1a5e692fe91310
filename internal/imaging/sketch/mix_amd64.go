package sketch

import "golang.org/x/sys/cpu"

func mix(out, in, weights []float32, stride int) {
	if !cpu.X86.HasAVX2 || len(out) < 8 || len(weights) == 0 {
		mixPlain(out, in, weights, stride)
		return
	}
	mixAVX2(out, in[:(len(weights)-1)*stride+len(out)], weights, stride)
}
