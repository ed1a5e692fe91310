package vp8

import "testing"

func TestKernelsHaveTheirTwinsResults(t *testing.T) {
	fast := vectorised
	defer func() { vectorised = fast }()
	compared := 0
	eachDamaged(t, func(frame []byte) {
		vectorised = fast
		got, err := Decode(frame)
		if err != nil {
			return
		}
		vectorised = false
		if want, _ := Decode(frame); !equal(got, want) {
			t.Fatal("they differ")
		}
		compared++
	})
	if compared < 50 {
		t.Errorf("only %d frames decode", compared)
	}
}
