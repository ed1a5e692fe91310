//go:build !amd64 && !arm64

package histogram

func overlap(a, b *histogram) (lesser, greater uint32) { return overlapPlain(a, b) }
