package rerank

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// clustered returns vectors around four centres in turn. Few values make many ties.
func clustered(count int, random *rand.Rand) [][]byte {
	vectors := make([][]byte, count)
	for i := range vectors {
		vectors[i] = make([]byte, 32)
		for d := range vectors[i] {
			vectors[i][d] = byte(random.IntN(3) - 1)
		}
		vectors[i][i%4] = 3
	}
	return vectors
}

// plainNeighbourhoods and plainSimilarities follow the definitions, with lists for sets.
func plainNeighbourhoods(universe [][]byte, size int) [][]int {
	neighbourhoods := make([][]int, len(universe))
	for x, centre := range universe {
		var others []int
		for y := range universe {
			if y != x {
				others = append(others, y)
			}
		}
		slices.SortStableFunc(others, func(p, q int) int {
			return cmp.Compare(vector.Dot(centre, universe[q]), vector.Dot(centre, universe[p]))
		})
		neighbourhoods[x] = append([]int{x}, others...)[:max(1, min(size, len(universe)/4))]
	}
	return neighbourhoods
}

func intersection(a, b []int) []int {
	return slices.DeleteFunc(slices.Clone(a), func(x int) bool { return !slices.Contains(b, x) })
}

func plainSimilarities(s Space, neighbourhoods [][]int) (similarities []float64) {
	approximations := func(x int) (lower, upper []int) {
		for y, ofY := range neighbourhoods {
			inside := float64(len(intersection(ofY, neighbourhoods[x]))) / float64(len(ofY))
			if inside >= s.Precision {
				lower = append(lower, y)
			}
			if inside > 0 {
				upper = append(upper, y)
			}
		}
		return lower, upper
	}
	jaccard := func(a, b []int) float64 {
		common := len(intersection(a, b))
		return float64(common) / float64(len(a)+len(b)-common)
	}
	queryLower, queryUpper := approximations(0)
	for member := 1; member < len(neighbourhoods); member++ {
		lower, upper := approximations(member)
		similarities = append(similarities, s.Alpha*jaccard(queryLower, lower)+(1-s.Alpha)*jaccard(queryUpper, upper))
	}
	return similarities
}

func TestAgreesWithTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 7, 8, 40, 64, 65, 130} {
		for _, s := range []Space{
			{Neighbours: 20, Precision: 0.3, Alpha: 0.35},
			{Neighbours: 10, Precision: 1, Alpha: 0.8},
			{Neighbours: 25, Precision: 0.28, Alpha: 1},
			{Neighbours: 1, Precision: 0.5},
		} {
			s.Length = 32
			universe := clustered(count, random)
			neighbourhoods := plainNeighbourhoods(universe, s.Neighbours)
			got, want := s.Similarities(universe[0], universe[1:]), plainSimilarities(s, neighbourhoods)
			if !slices.EqualFunc(got, want, func(g float32, w float64) bool { return math.Abs(float64(g)-w) < 1e-6 }) {
				t.Errorf("%d vectors, %+v: got %v, want %v", count, s, got, want)
			}
			for member := range min(5, count-1) {
				var shared []int
				for _, y := range slices.Sorted(slices.Values(intersection(neighbourhoods[0], neighbourhoods[member+1]))) {
					if y != 0 && y != member+1 {
						shared = append(shared, y-1)
					}
				}
				if got := s.SharedNeighbours(universe[0], universe[1:], member); !slices.Equal(got, shared) {
					t.Errorf("%d vectors, %+v: member %d shares %v, want %v", count, s, member, got, shared)
				}
			}
		}
	}
}

func TestTheQuerysClusterIsMostSimilar(t *testing.T) {
	pool := clustered(100, rand.New(rand.NewPCG(3, 4)))
	s := Space{Length: 32, Neighbours: 20, Precision: 0.3, Alpha: 0.35}
	var sums [4]float32
	for i, similarity := range s.Similarities(pool[0], pool)[4:] {
		sums[i%4] += similarity
	}
	if sums[0] <= slices.Max(sums[1:]) {
		t.Errorf("the clusters score %v in all, and the first is the query's", sums)
	}
}
