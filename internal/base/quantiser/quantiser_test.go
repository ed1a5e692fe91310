package quantiser

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
)

func normalRows(random *rand.Rand, count, dims int) []byte {
	rows := make([]byte, count*dims)
	for i := range rows {
		rows[i] = byte(int8(max(-127, min(127, 30*random.NormFloat64()))))
	}
	return rows
}

func TestEstimatesAreNearTheDotProducts(t *testing.T) {
	const count = 300
	random := rand.New(rand.NewPCG(1, 1))
	// Four bits lose about 0.12 of the variance of two normal numbers, and 0.35 of that of four.
	for dims, mostLost := range map[int]float64{64: 0.15, 288: 0.42} {
		rows := normalRows(random, count, dims)
		book, err := Train(t.Context(), rows, dims)
		if err != nil {
			t.Fatal(err)
		}
		codes := make([]byte, book.CodeBytes(count))
		book.Encode(codes, rows)
		var lost, whole float64
		for query := range slices.Chunk(normalRows(random, 5, dims), dims) {
			estimator := book.Estimator(query)
			for row := range count {
				dot := float64(vector.Dot(query, rows[row*dims:]))
				lost += math.Pow(dot-float64(estimator.Of(codes, row)), 2)
				whole += dot * dot
			}
		}
		if lost > mostLost*whole {
			t.Errorf("%d dimensions lose %.2f of the variance", dims, lost/whole)
		}
	}
}

func TestEveryKernelFindsTheEstimatesAboveABar(t *testing.T) {
	best := instructions
	defer func() { instructions = best }()
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 40 {
		dims, count := []int{32, 128, 384, 8192}[trial%4], random.IntN(200)
		book := Codebook(normalRows(random, Words, dims))
		codes, query := normalRows(random, 1, book.CodeBytes(count)), normalRows(random, 1, dims)
		if trial%5 == 0 { // every entry is the largest, so that sums are too
			query, codes = slices.Repeat([]byte{127}, dims), make([]byte, len(codes))
			book = slices.Repeat(append([]byte{127}, slices.Repeat([]byte{0x81}, Words-1)...), dims)
		}
		estimator := book.Estimator(query)
		for _, bar := range []int{math.MinInt32, 0, math.MaxInt32} {
			var want []vector.Hit
			for row := range count {
				if estimate := estimator.Of(codes, row); int(estimate) > bar {
					want = append(want, vector.Hit{Row: int32(row), Dot: estimate})
				}
			}
			for _, instructions = range []instructionSet{plain, avx2, best} {
				if instructions == avx2 && best != avx512 {
					continue
				}
				estimator.Expect([][]byte{make([]byte, leadBytes+random.IntN(5000)), nil, make([]byte, random.IntN(5000))})
				if got := estimator.Above(nil, codes, count, bar); !slices.Equal(got, want) {
					t.Fatalf("kernel %d, %d×%d, above %d: got %v, want %v", instructions, count, dims, bar, got, want)
				}
			}
		}
	}
}
