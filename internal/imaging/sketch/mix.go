package sketch

//go:generate go run -C ../../dev/asm ./sketch -pkg sketch -out ../../imaging/sketch/kernels_amd64.s -stubs ../../imaging/sketch/kernels_amd64.go

// mixPlain sets out[i] = Σ weights[k]·in[i+k·stride]. It is a filter along a row or
// down a column, or one row of a matrix product. out must not overlap in.
func mixPlain(out, in, weights []float32, stride int) {
	clear(out)
	for k, weight := range weights {
		for i, v := range in[k*stride:][:len(out)] {
			out[i] += float32(weight * v) // the conversion forbids a fused multiply-add
		}
	}
}
