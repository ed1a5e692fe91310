package granular

import (
	"cmp"
	"math"
	"slices"
)

// concept is a normal cloud: a qualitative notion such as "dark grey", given by
// its expectation Ex, its entropy En and its hyper-entropy He (section 2.1).
type concept struct{ ex, en, he float64 }

// backward is the backward cloud generator, for counts[x] drops at each x, and
// at least one in all:
//
//	Ex = mean,  En = √(π/2) · mean|x − Ex|,  He = √|S² − En²|
//
// The paper has no magnitude, but S² < En² whenever the drops are spread more
// evenly than a normal distribution.
func backward(counts []int) concept {
	var drops, sum, squares int
	for x, count := range counts {
		drops += count
		sum += count * x
		squares += count * x * x
	}
	deviations := 0
	for x, count := range counts {
		deviations += count * abs(drops*x-sum)
	}
	n := float64(drops)
	en := math.Sqrt(math.Pi/2) * float64(deviations) / (n * n)
	variance := float64(drops*squares-sum*sum) / (n * max(n-1, 1))
	return concept{ex: float64(sum) / n, en: en, he: math.Sqrt(math.Abs(variance - float64(en*en)))}
}

// softOr joins two neighbouring concepts, low.ex ≤ high.ex, into one (eq. 2).
func softOr(low, high concept) concept {
	return concept{
		ex: (low.ex+high.ex)/2 + (high.en-low.en)/4,
		en: (high.ex-low.ex)/2 + (low.en+high.en)/4,
		he: max(low.he, high.he),
	}
}

// coarsen joins the closest two concepts until at most count are left, and
// returns those from dark to light. It overwrites concepts.
func coarsen(concepts []concept, count int) []concept {
	for {
		slices.SortStableFunc(concepts, func(a, b concept) int { return cmp.Compare(a.ex, b.ex) })
		if len(concepts) <= count {
			return concepts
		}
		gapAfter := func(i int) float64 { return concepts[i+1].ex - concepts[i].ex }
		closest := 0
		for i := range len(concepts) - 1 {
			if gapAfter(i) < gapAfter(closest) {
				closest = i
			}
		}
		concepts = slices.Replace(concepts, closest, closest+2, softOr(concepts[closest], concepts[closest+1]))
	}
}

func abs(x int) int { return max(x, -x) }
