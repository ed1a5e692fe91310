package kmeans

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomRows(count, dims int, random *rand.Rand) []byte {
	rows := make([]byte, count*dims)
	for i := range rows {
		rows[i] = byte(random.IntN(201) - 100)
	}
	return rows
}

func TestAssignFindsTheNearestCentre(t *testing.T) {
	const dims = 32
	random := rand.New(rand.NewPCG(1, 2))
	rows := randomRows(600, dims, random)
	for _, k := range []int{1, 5, 300, 700} {
		centres := Seed(rows, dims, k, random)
		got, err := centres.Assign(t.Context(), rows, 3)
		if err != nil {
			t.Fatal(err)
		}
		for row := range got {
			distances := make([]int, k)
			for i, value := range centres.Rows {
				gap := int(int8(value)) - int(int8(rows[row*dims+i%dims]))
				distances[i/dims] += gap * gap
			}
			if want := slices.Index(distances, slices.Min(distances)); got[row] != want {
				t.Fatalf("k=%d: row %d went to centre %d, not %d", k, row, got[row], want)
			}
		}
	}
}

func TestFitEndsAtTheMeans(t *testing.T) {
	flat := func(values ...int8) (rows []byte) {
		for _, value := range values {
			rows = append(rows, bytes.Repeat([]byte{byte(value)}, 32)...)
		}
		return rows
	}
	centres := Centres{Rows: flat(-52, -48, 127), Dims: 32}
	if err := centres.Fit(t.Context(), flat(-52, -48, 10, 30), 2); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(centres.Rows, flat(-50, 20, 127)) {
		t.Errorf("the centres are %v", centres.Rows)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := centres.Fit(ctx, flat(1), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}

func BenchmarkAssign(b *testing.B) {
	const count, dims, k = 8192, 128, 4096
	random := rand.New(rand.NewPCG(1, 2))
	rows := randomRows(count, dims, random)
	centres := Seed(rows, dims, k, random)
	for b.Loop() {
		if _, err := centres.Assign(b.Context(), rows, 1); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*count*k), "ns/pair")
}
