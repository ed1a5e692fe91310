package vector

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachInstructionSet runs body with every set of kernels that this processor has.
func eachInstructionSet[T interface{ Run(string, func(T)) bool }](t T, body func(T)) {
	best := instructions
	defer func() { instructions = best }()
	for set, name := range []string{plain: "plain", avx2: "avx2", vnni: "vnni", neonBase: "neon", neonDot: "sdot"}[:best+1] {
		instructions = instructionSet(set)
		if instructions == plain || best < neonBase || instructions >= neonBase {
			t.Run(name, body)
		}
	}
}

// randomRows draws from the whole range, from its two ends, from so few values that
// ties abound, or around the limits of 16-bit sums.
func randomRows(random *rand.Rand, count, dims, style int) []byte {
	rows := make([]byte, count*dims)
	for i := range rows {
		switch style % 4 {
		case 0:
			rows[i] = byte(random.IntN(255) - 127)
		case 1:
			rows[i] = byte(254*random.IntN(2) - 127)
		case 2:
			rows[i] = byte(random.IntN(24) / 23 * (2*random.IntN(2) - 1))
		case 3:
			rows[i] = byte(random.IntN(3) - 1)
		}
	}
	if style%4 == 3 {
		peaks := [][2]int8{{127, 0}, {127, 1}, {-127, -1}, {127, 2}, {-64, -64}, {65, 64}, {126, 126}, {-126, -126}, {127, 127}}
		for row := range slices.Chunk(rows, dims) {
			peak := peaks[random.IntN(len(peaks))]
			row[6], row[7] = byte(peak[0]), byte(peak[1])
			if random.IntN(40) == 0 {
				row[20], row[30] = 127, 127
			}
		}
	}
	return rows
}

func naiveDots(query, rows []byte) []int32 {
	products := make([]int32, len(rows)/len(query))
	for row := range products {
		for i, value := range rows[row*len(query):][:len(query)] {
			products[row] += int32(int8(value)) * int32(int8(query[i]))
		}
	}
	return products
}

func naiveNearest(query, rows []byte, k, leftOut int) []Hit {
	var hits []Hit
	for row, dot := range naiveDots(query, rows) {
		if row != leftOut {
			hits = append(hits, Hit{int32(row), dot})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Dot, a.Dot), cmp.Compare(a.Row, b.Row)) })
	return hits[:min(k, len(hits))]
}

func TestProductsMatchTheDefinition(t *testing.T) {
	eachInstructionSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for trial := range 150 {
			dims, m, n := 32*(1+random.IntN(10)), random.IntN(30), random.IntN(100)
			a, b := randomRows(random, m, dims, trial), randomRows(random, n, dims, trial)
			const untouched = 12345
			cross := slices.Repeat([]int32{untouched}, m*n+1)
			Cross(a, b, dims, cross)
			for i := range m {
				query, got := a[i*dims:][:dims], slices.Repeat([]int32{untouched}, n+1)
				want := naiveDots(query, b)
				Dots(query, b, got)
				if !slices.Equal(got[:n], want) || !slices.Equal(cross[i*n:][:n], want) || n > 0 && Dot(query, b[:dims]) != want[0] {
					t.Fatalf("%d×%d×%d, row %d: Dots %v, Cross %v, want %v", m, n, dims, i, got, cross[i*n:][:n], want)
				}
				if got[n] != untouched || cross[m*n] != untouched {
					t.Fatalf("%d×%d×%d: wrote past the result", m, n, dims)
				}
			}
		}
	})
}

func TestLargeProductsNeitherSaturateNorWrap(t *testing.T) {
	const dims = 256
	// Vectors of 11s are short, and those of 12s are just too long.
	values := []int32{-127, -64, -12, -11, 11, 12, 64, 127}
	eachInstructionSet(t, func(t *testing.T) {
		for _, x := range values {
			for _, y := range values {
				a, b := bytes.Repeat([]byte{byte(x)}, lanes*dims), bytes.Repeat([]byte{byte(y)}, lanes*dims)
				out := make([]int32, lanes*lanes)
				Cross(a, b, dims, out)
				if want := dims * x * y; slices.Min(out) != want || slices.Max(out) != want || Dot(a[:dims], b[:dims]) != want {
					t.Errorf("all %d times all %d: Cross %d, Dot %d, want %d", x, y, out[0], Dot(a[:dims], b[:dims]), want)
				}
			}
		}
	})
}

func TestSearchesDoNotDependOnBlocksOrTheirOrder(t *testing.T) {
	eachInstructionSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(2, 2))
		for trial := range 42 {
			dims, count := 32*(1+random.IntN(3)), random.IntN(2500)
			k := []int{0, 1, 5, 20, 100, 700, math.MaxInt}[trial%7]
			queries, rows := randomRows(random, 1+random.IntN(40), dims, trial), randomRows(random, count, dims, trial)
			cuts := []int{0, count, random.IntN(count + 1), random.IntN(count + 1), random.IntN(count + 1)}
			slices.Sort(cuts)

			best, batch := NewBest(queries[:dims], k), NewBatch(queries, dims, k)
			for _, block := range random.Perm(len(cuts) - 1) {
				best.Scan(rows[cuts[block]*dims:cuts[block+1]*dims], int32(cuts[block]))
				batch.Scan(rows[cuts[block]*dims:cuts[block+1]*dims], int32(cuts[block]))
				best.Hits() // looking must not disturb the search
			}
			inBlocks, atOnce := batch.Hits(), Nearest(queries, rows, dims, k)
			for i := range len(queries) / dims {
				want := naiveNearest(queries[i*dims:][:dims], rows, k, -1)
				if !slices.Equal(inBlocks[i], want) || !slices.Equal(atOnce[i], want) || i == 0 && !slices.Equal(best.Hits(), want) {
					t.Fatalf("trial %d: the %d best of %d rows are wrong for query %d", trial, k, count, i)
				}
			}
		}
	})
}

func TestRanksAreSortedAndSelected(t *testing.T) {
	eachInstructionSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 5))
		for trial := range 400 {
			count := 1 + random.IntN([]int{40, 200, 1100}[trial%3])
			const untouched = 12345
			ranks := slices.Repeat([]Rank{untouched}, count+8)
			for i := range count {
				ranks[i] = Rank(random.Uint64()) >> (trial % 2 * 59) // which makes ties
			}
			want := slices.Clone(ranks)
			slices.Sort(want[:count])
			slices.Reverse(want[:count])

			k, selected := 1+random.IntN(count), slices.Clone(ranks)
			SortBest(ranks[:count], k)
			if kept := KeepBest(selected[:count], k); len(kept) != k || kept[k-1] != want[k-1] || !slices.Equal(ranks[:k], want[:k]) {
				t.Fatalf("the best %d of %d are wrong", k, count)
			}
			SortBest(selected[:k], k)
			SortBest(selected[k:count], count)
			if !slices.Equal(selected, want) {
				t.Fatalf("selecting %d of %d lost some, or wrote past them", k, count)
			}
		}
	})
}

func sortedRows(hits []Hit) (rows []int32) {
	for _, hit := range hits {
		rows = append(rows, hit.Row)
	}
	slices.Sort(rows)
	return rows
}

func TestNearestWithinLeavesOutOnlyTheRowItself(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	const dims = 32
	for trial, count := range []int{0, 1, 2, 31, 32, 33, 97, 201, 202, 300, 450} {
		rows := randomRows(random, count, dims, trial)
		rankings := make([][]Hit, count)
		for i := range rankings {
			rankings[i] = naiveNearest(rows[i*dims:][:dims], rows, 400, i)
		}
		eachInstructionSet(t, func(t *testing.T) {
			for _, k := range []int{1, 20, 400} {
				got := NearestWithin(rows, dims, k)
				if !slices.EqualFunc(got, rankings, func(got []int32, all []Hit) bool { return slices.Equal(got, sortedRows(all[:min(k, len(all))])) }) {
					t.Errorf("the %d best within %d rows are wrong", k, count)
				}
			}
		})
	}
}

func TestMatVecIsAccurateAndTheSameEverywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	normal := func(count int) []float32 {
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
		return values
	}
	for _, columns := range []int{0, 1, 7, 8, 9, 64, 386, 2051} {
		rows := 9 + random.IntN(30)
		matrix, x := normal(rows*columns), normal(columns)
		var first []float32
		eachInstructionSet(t, func(t *testing.T) {
			got := normal(rows)
			MatVec(matrix, x, got)
			for row := range got {
				want := 0.0
				for i := range x {
					want += float64(matrix[row*columns+i]) * float64(x[i])
				}
				if math.Abs(float64(got[row])-want) > 1e-4 {
					t.Errorf("%d columns, row %d: got %v, want %v", columns, row, got[row], want)
				}
			}
			if first == nil {
				first = got
			} else if !slices.Equal(got, first) {
				t.Errorf("%d columns: got %v, but %v in plain Go", columns, got, first)
			}
		})
	}
}

func TestBadLengthsNeverReachAKernel(t *testing.T) {
	for name, call := range map[string]func(){
		"odd dimensions": func() { Dot(make([]byte, 33), make([]byte, 33)) },
		"broken row":     func() { Nearest(make([]byte, 64), make([]byte, 96), 64, 1) },
		"short result":   func() { Cross(make([]byte, 32*32), make([]byte, 32*32), 32, make([]int32, 1023)) },
		"short matrix":   func() { MatVec(make([]float32, 15), make([]float32, 8), make([]float32, 2)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("accepted")
				}
			}()
			call()
		})
	}
}
