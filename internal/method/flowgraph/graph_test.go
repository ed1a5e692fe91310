package flowgraph

import (
	"math"
	"math/rand/v2"
	"testing"
)

// graphOf builds a graph from its flows, by layer, then from, then to.
func graphOf(flows ...[3][3]int) *graph {
	g := &graph{layers: len(flows) + 1, bins: 3}
	g.flows = make([]byte, g.storedSize())
	for b := range g.branches {
		for range flows[b.layer][b.from][b.to] {
			g.add(b)
		}
	}
	for input := range g.bins {
		g.blocks += g.outflow(0, input)
	}
	return g
}

// The graphs G and G′ of section 4.2, of 16 objects each, with layers r, g and b.
// Flows that the text does not quote are filled in so that every node balances.
var (
	paperG      = graphOf([3][3]int{{3, 2, 0}, {2, 1, 2}, {0, 4, 2}}, [3][3]int{{3, 2, 0}, {1, 3, 3}, {0, 2, 2}})
	paperGPrime = graphOf([3][3]int{{2, 4, 0}, {2, 0, 2}, {0, 2, 4}}, [3][3]int{{2, 2, 0}, {0, 2, 4}, {0, 2, 4}})
)

func expect(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if near := math.Abs(got-want) <= tolerance; !near {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestTheWorkedExample(t *testing.T) {
	const printed = 1e-3 // the paper rounds certainties to three places
	const r1b1, r1b2, r3b2 = 0, 1, 7
	weakest, weakestPrime := paperG.weakestPaths(), paperGPrime.weakestPaths()
	expect(t, "σ(r1)", paperG.nodeStrength(0, 0), 0.3125, 0)
	expect(t, "σ(b2)", paperG.nodeStrength(2, 1), 0.4375, 0)
	expect(t, "cer(g2, b2)", paperG.certainty(branch{1, 1, 1}), 0.429, printed)
	expect(t, "the weakest path from r1 to b2", weakest[r1b2], 0.053625, printed)
	expect(t, "σ⟨r1, b2⟩", paperG.connectionStrengths()[r1b2], 0.075+0.053625, printed)
	expect(t, "ρ(r1, b2)", paperG.nodeDistance(0, 1, weakest[r1b2]), 0.64275, printed)
	expect(t, "ρ([r1 b1], [r′1 b′1])", pathDistance(weakest[r1b1], weakestPrime[r1b1]), 0.7136, printed)
	expect(t, "ρ([r3 b2], [r′3 b′2])", pathDistance(weakest[r3b2], weakestPrime[r3b2]), 0.334, printed)

	distance, _ := infimum([]float64{weakest[r1b1], weakest[r3b2]}, []float64{weakestPrime[r1b1], weakestPrime[r3b2]})
	expect(t, "the infimum over those two", distance, 0.334, printed)
}

func TestInfimumNeedsAConnectionInBothGraphs(t *testing.T) {
	if distance, at := infimum([]float64{1, 0, 0}, []float64{0, 1, 0}); distance != 1 || at != -1 {
		t.Errorf("got %v at %d", distance, at)
	}
}

// randomGraph sends blocks along random paths, few enough to leave branches unused.
func randomGraph(random *rand.Rand, layers, bins int) *graph {
	g := &graph{layers: layers, bins: bins, blocks: 1 + random.IntN(3*bins*bins)}
	g.flows = make([]byte, g.storedSize())
	for range g.blocks {
		from := random.IntN(bins)
		for layer := range layers - 1 {
			to := random.IntN(bins)
			g.add(branch{layer, from, to})
			from = to
		}
	}
	return g
}

// eachRandomPair checks seeded pairs of graphs of one shape, up to the first failure.
func eachRandomPair(t *testing.T, check func(g, h *graph)) {
	t.Helper()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		layers, bins := 2+random.IntN(4), 2+random.IntN(4)
		if check(randomGraph(random, layers, bins), randomGraph(random, layers, bins)); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

const rounding = 1e-12

func TestSumsAndBayesRules(t *testing.T) {
	eachRandomPair(t, func(g, _ *graph) {
		type node struct{ layer, bin int }
		strengths, certainties, coverages := map[int]float64{}, map[node]float64{}, map[node]float64{}
		for b := range g.branches {
			if g.flow(b) == 0 {
				continue
			}
			x, y := g.nodeStrength(b.layer, b.from), g.nodeStrength(b.layer+1, b.to)
			expect(t, "cer(x, y)·σ(x)", g.certainty(b)*x, g.strength(b), rounding)
			expect(t, "cer(x, y)", g.certainty(b), g.coverage(b)*y/x, rounding)
			strengths[b.layer] += g.strength(b)
			certainties[node{b.layer, b.from}] += g.certainty(b)
			coverages[node{b.layer + 1, b.to}] += g.coverage(b)
		}
		for layer := range g.layers - 1 {
			expect(t, "Σσ(x, y)", strengths[layer], 1, rounding)
		}
		for _, sum := range certainties {
			expect(t, "Σcer(x, y)", sum, 1, rounding)
		}
		for _, sum := range coverages {
			expect(t, "Σcov(x, y)", sum, 1, rounding)
		}
	})
}

// eachPath lists the complete paths on from a node, with their certainty and coverage.
func eachPath(g *graph, layer, node int, certainty, coverage float64, visit func(output int, certainty, coverage float64)) {
	if layer == g.layers-1 {
		visit(node, certainty, coverage)
		return
	}
	for to := range g.bins {
		if b := (branch{layer, node, to}); g.flow(b) > 0 {
			eachPath(g, layer+1, to, certainty*g.certainty(b), coverage*g.coverage(b), visit)
		}
	}
}

func TestFoldedPathsMatchListedOnes(t *testing.T) {
	eachRandomPair(t, func(g, _ *graph) {
		connections, weakest := g.connectionStrengths(), g.weakestPaths()
		total := 0.0
		for input := range g.bins {
			sums, least := map[int]float64{}, map[int]float64{}
			eachPath(g, 0, input, 1, 1, func(output int, certainty, coverage float64) {
				strength := g.nodeStrength(0, input) * certainty
				expect(t, "σ(xₙ)·cov[x₁…xₙ] of eq. 2", g.nodeStrength(g.layers-1, output)*coverage, strength, rounding)
				if sums[output] == 0 || strength < least[output] {
					least[output] = strength
				}
				sums[output] += strength
				total += strength
			})
			for output := range g.bins {
				expect(t, "σ⟨x, y⟩", connections[input*g.bins+output], sums[output], rounding)
				expect(t, "the weakest path", weakest[input*g.bins+output], least[output], rounding)
			}
		}
		expect(t, "the sum of all paths", total, 1, rounding)
	})
}

func TestOverlapIsTheRatioOfStrengths(t *testing.T) {
	eachRandomPair(t, func(g, h *graph) {
		var lesser, greater float64
		for b := range g.branches {
			lesser += min(g.strength(b), h.strength(b))
			greater += max(g.strength(b), h.strength(b))
		}
		expect(t, "the overlap", overlap(g, h, 0, g.layers-1), lesser/greater, rounding)
	})
}
