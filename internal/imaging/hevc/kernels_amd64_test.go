package hevc

import "testing"

func TestPlainKernelsAreExact(t *testing.T) {
	defer func(was bool) { vectorised = was }(vectorised)
	vectorised = false
	TestPicturesAreExact(t)
}
