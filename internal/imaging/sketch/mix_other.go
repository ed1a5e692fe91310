//go:build !amd64

package sketch

func mix(out, in, weights []float32, stride int) { mixPlain(out, in, weights, stride) }
