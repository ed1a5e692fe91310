package flowgraph

import (
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func TestConforms(t *testing.T) {
	for name, given := range map[string]map[string]string{
		"defaults":    nil,
		"the paper's": {"distance": "infimum", "binning": "width"},
		"smallest":    {"layers": "2", "bins": "2"},
		"largest":     {"layers": "8", "bins": "35", "distance": "infimum"},
	} {
		t.Run(name, func(t *testing.T) { methodtest.Conform(t, PFG, given) })
	}
}

func TestSurvivesDamage(t *testing.T) {
	methodtest.SurviveDamage(t, PFG, nil)
	methodtest.SurviveDamage(t, PFG, map[string]string{"distance": "infimum"})
}

func TestFindsThemes(t *testing.T) { methodtest.FindThemes(t, PFG) }

func TestEveryBlockFlowsThroughItsBins(t *testing.T) {
	scenes := methodtest.Scenes(PFG, 3)
	m := methodtest.Build(t, PFG, nil, methodtest.Sample{Pictures: scenes}).(*pfg)
	described := blockfeature.Blocks(scenes[0]).Blocks
	want := map[branch]int{}
	for _, block := range described {
		for layer := range len(m.layers) - 1 {
			want[branch{layer, m.layers[layer].bin(&block), m.layers[layer+1].bin(&block)}]++
		}
	}
	s := m.Load(methodtest.Sign(m, scenes[0])).(*signature)
	if s.blocks != len(described) {
		t.Errorf("%d blocks flow, of %d", s.blocks, len(described))
	}
	for b := range s.branches {
		if s.flow(b) != want[b] {
			t.Errorf("%+v carries %d blocks, want %d", b, s.flow(b), want[b])
		}
	}
}

func paperSignatures(byInfimum bool) (g, gPrime method.Signature) {
	m := &pfg{layers: []binnedProbe{{Probe: "r"}, {Probe: "g"}, {Probe: "b"}}, bins: 3, byInfimum: byInfimum}
	return m.Load(paperG.flows), m.Load(paperGPrime.flows)
}

func TestDescribeGivesThePapersCoefficients(t *testing.T) {
	g, _ := paperSignatures(false)
	d := g.Describe().(description)
	if want := (link{"r", "g", 0, 1, 2.0 / 16, 2.0 / 5, 2.0 / 7}); d.Blocks != 16 || len(d.Branches) != 14 || d.Branches[1] != want {
		t.Errorf("described as %+v", d)
	}
	r1b2 := d.Connections[1]
	const certainty = 0.6*0.4 + 0.4*3/7
	expect(t, "cer⟨r1, b2⟩", float64(r1b2.Certainty), certainty, 1e-6)
	expect(t, "cov⟨r1, b2⟩", float64(r1b2.Coverage), certainty*5/7, 1e-6)
	expect(t, "ρ(r1, b2)", float64(r1b2.Distance), 0.64275, 1e-3)
}

func TestExplainShowsBothGraphs(t *testing.T) {
	g, gPrime := paperSignatures(false)
	e := g.Explain(gPrime)
	want := method.Branch{FromLayer: "r", ToLayer: "g", Strengths: [2]float32{3.0 / 16, 2.0 / 16}}
	if len(e.FlowGraph) != 14 || e.FlowGraph[0] != want || !strings.Contains(e.Summary, "12 of the 14") {
		t.Errorf("explained as %+v", e)
	}
	expect(t, "the overlap of r to g", float64(e.Parts[0].Score), 12.0/20, 1e-6)
	expect(t, "the overlap of g to b", float64(e.Parts[1].Score), 13.0/19, 1e-6)
	expect(t, "the score", float64(g.Compare(gPrime).Value), 25.0/39, 1e-6)
}

func TestTheInfimumNamesItsPaths(t *testing.T) {
	g, gPrime := paperSignatures(true)
	// From r1 to b2 the weakest paths have strengths (2/16)(3/7) and (2/16)(1/2).
	expect(t, "the score", float64(g.Compare(gPrime).Value), 6.0/7, 1e-6)
	if summary := g.Explain(gPrime).Summary; !strings.Contains(summary, "from bin 0 of r to bin 1 of b") {
		t.Errorf("the summary is %q", summary)
	}
}

func BenchmarkOverlap(b *testing.B) { methodtest.Benchmark(b, PFG, nil) }

func BenchmarkInfimum(b *testing.B) {
	methodtest.Benchmark(b, PFG, map[string]string{"distance": "infimum"})
}
