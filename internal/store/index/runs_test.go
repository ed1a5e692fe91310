package index

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScansOfScatteredLayersCrossChunks(t *testing.T) {
	x, _ := newIndex(t)
	w := lock(t, x)
	random := rand.New(rand.NewPCG(1, 1))
	var lower, upper []Row
	var want []string
	for i := range 2 * rowsPerChunk {
		key := numbered(i)
		lower = append(lower, image(key, "old"))
		// The first chunk is one run, as long as a run can be.
		if i < rowsPerChunk || random.IntN(10) > 0 {
			want = append(want, "old")
			continue
		}
		upper = append(upper, image(key, key), image(key+"+", "added"))
		want = append(want, key, "added")
	}
	extend(t, w, extend(t, w, Manifest{}, lower, rowsPerChunk), upper, segmentRows)
	s := must(x.Snapshot(t.Context()))
	if len(s.Layers) != 2 {
		t.Fatalf("there are %d layers", len(s.Layers))
	}

	for _, from := range []int{0, rowsPerChunk - 1, rowsPerChunk + 3, 2*rowsPerChunk - 5} {
		for _, to := range []int{from, from + 9, len(want)} {
			var got []string
			for span, err := range s.Signatures(t.Context(), column, from, to) {
				check(t, err)
				if span.First != from+len(got) {
					t.Fatalf("a span starts at %d, not %d", span.First, from+len(got))
				}
				for i := range span.Len() {
					got = append(got, string(span.At(i)))
				}
			}
			if !slices.Equal(got, want[from:to]) {
				t.Errorf("rows %d to %d are wrong", from, to)
			}
		}
	}
	runs := 0
	for _, chunk := range s.runs {
		runs += len(chunk())
	}
	if s.size() < int64(runs*storedRunBytes) {
		t.Errorf("a snapshot with %d runs weighs %d bytes", runs, s.size())
	}
}
