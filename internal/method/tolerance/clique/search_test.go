package clique

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// draw fills the graph with count vertices scattered over both sides.
func draw(s *Search, random *rand.Rand, count int, joined func(i, j int) bool) (vertices Set) {
	s.Graph = Graph{}
	numbers := random.Perm(len(s.Graph))[:count]
	for i, u := range numbers {
		vertices.Add(u)
		for j, v := range numbers[:i+1] {
			if i == j || joined(i, j) {
				s.Graph[u].Add(v)
				s.Graph[v].Add(u)
			}
		}
	}
	return vertices
}

// collector counts visits to each clique, which it rebuilds from what it is told was kept.
type collector struct {
	visits map[Set]int
	last   []uint16
}

func (c *collector) Visit(members []uint16, kept int, _ float64) {
	c.last = append(c.last[:kept], members[kept:]...)
	var set Set
	for _, v := range c.last {
		set.Add(int(v))
	}
	c.visits[set]++
}

func gonumCliques(graph *Graph, vertices Set) map[Set]int {
	g := simple.NewUndirectedGraph()
	for _, u := range vertices.appendTo(nil) {
		g.AddNode(simple.Node(u))
		for _, v := range graph[u].appendTo(nil) {
			if v < u {
				g.SetEdge(simple.Edge{F: simple.Node(u), T: simple.Node(v)})
			}
		}
	}
	cliques := map[Set]int{}
	for _, members := range topo.BronKerbosch(g) {
		var set Set
		for _, member := range members {
			set.Add(int(member.ID()))
		}
		cliques[set]++
	}
	return cliques
}

func TestSearchMatchesGonum(t *testing.T) {
	var s Search
	random := rand.New(rand.NewPCG(1, 2))
	check := func(name string, count int, joined func(i, j int) bool) {
		vertices := draw(&s, random, count, joined)
		want, got := gonumCliques(&s.Graph, vertices), &collector{visits: map[Set]int{}}
		if !s.All(vertices, math.MaxInt, got) || !maps.Equal(got.visits, want) {
			t.Errorf("%s: All found %d cliques, want %d", name, len(got.visits), len(want))
		}
		maps.DeleteFunc(want, func(set Set, _ int) bool { return set.Side(0).empty() || set.Side(1).empty() })
		clear(got.visits)
		if !s.Spanning(vertices, math.MaxInt, got) || !maps.Equal(got.visits, want) {
			t.Errorf("%s: Spanning found %d cliques, want %d", name, len(got.visits), len(want))
		}
	}
	for round := range 200 {
		density := random.Float64()
		check(fmt.Sprint("round ", round), 1+round%20, func(_, _ int) bool { return random.Float64() < density })
	}
	check("every vertex", 2*SideSize, func(_, _ int) bool { return random.IntN(80) == 0 })
	for _, count := range []int{64, 65, 72} {
		check(fmt.Sprint("complete ", count), count, func(_, _ int) bool { return true })
		check(fmt.Sprint("nearly complete ", count), count, func(i, _ int) bool { return i > 7 || random.IntN(6) > 0 })
	}
	check("wide band", 75, func(i, j int) bool { return i-j < 68 })
}

// weigher sums the weights of all cliques, and of those that hold one vertex.
type weigher struct {
	vertex       uint16
	all, holding float64
}

func (w *weigher) Visit(members []uint16, _ int, weight float64) {
	w.all += weight
	if slices.Contains(members, w.vertex) {
		w.holding += weight
	}
}

// Moon and Moser's graph on 3n vertices has 3ⁿ maximal cliques, the most there
// can be, and each vertex is in a third of them.
func TestMoonMoserGraph(t *testing.T) {
	var s Search
	random := rand.New(rand.NewPCG(1, 2))
	apart := func(i, j int) bool { return i/3 != j/3 }
	var small weigher
	if !s.All(draw(&s, random, 24, apart), 100_000, &small) || small.all != 6561 {
		t.Errorf("found %v cliques, want 6561", small.all)
	}

	vertices := draw(&s, random, 90, apart)
	if s.All(vertices, 100_000, &small) || s.Spanning(vertices, 100_000, &small) {
		t.Error("a search of 3³⁰ cliques claims to be complete")
	}
	list := vertices.appendTo(nil)
	for _, vertex := range []uint16{list[0], list[45], list[89]} {
		first, second := weigher{vertex: vertex}, weigher{vertex: vertex}
		s.Sample(vertices, 200_000, &first)
		s.Sample(vertices, 200_000, &second)
		if share := first.holding / first.all; first != second || !(math.Abs(share-1.0/3) < 0.04) {
			t.Errorf("vertex %d is in %v of the sample; samples %v and %v", vertex, share, first, second)
		}
	}
}

func TestSearchStopsAllocating(t *testing.T) {
	var s Search
	var sum weigher
	random := rand.New(rand.NewPCG(1, 2))
	vertices := draw(&s, random, 300, func(_, _ int) bool { return random.IntN(4) == 0 })
	if allocations := testing.AllocsPerRun(2, func() { s.Spanning(vertices, math.MaxInt, &sum) }); allocations > 0 {
		t.Errorf("a search allocates %v times", allocations)
	}
}

func TestKernelsMatchPlainGo(t *testing.T) {
	var s Search
	random := rand.New(rand.NewPCG(1, 2))
	vertices := draw(&s, random, 2*SideSize, func(_, _ int) bool { return random.IntN(8) == 0 })
	for size := range 65 {
		list := vertices.appendTo(nil)
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		var within, union, plainUnion Set
		for _, v := range list[:size] {
			within.Add(int(v))
		}
		list = list[size : 2*size]

		var degrees, plainDegrees [64]uint16
		var rows, plainRows [64]uint64
		uniteNeighbours(&union, &s.Graph, list)
		uniteNeighboursPlain(&plainUnion, &s.Graph, list)
		countNeighbours(degrees[:size], &s.Graph, list, &within)
		countNeighboursPlain(plainDegrees[:size], &s.Graph, list, &within)
		packNeighbours(rows[:size], &s.Graph, list, &within)
		packNeighboursPlain(plainRows[:size], &s.Graph, list, &within)
		if union != plainUnion || degrees != plainDegrees || rows != plainRows {
			t.Errorf("size %d: same union %v, degrees %v, rows %v", size, union == plainUnion, degrees == plainDegrees, rows == plainRows)
		}
	}
}
