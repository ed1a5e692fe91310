package tolerance

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

var definitions = []method.Definition{TNM, BFNM, IT2FNM1, IT2FNM2, IT2FNM3}

func build(t testing.TB, def method.Definition, given map[string]string) method.Method {
	t.Helper()
	return methodtest.Build(t, def, given, methodtest.Sample{})
}

// published is what an outsider reads of Describe's JSON.
type published struct {
	Epsilon     float64     `json:"epsilon"`
	Ramp        float64     `json:"ramp"`
	Blocks      [][]float64 `json:"blocks"`
	LowerBlocks [][]float64 `json:"lower_blocks"`
}

func publish(t *testing.T, s method.Signature) (p published) {
	t.Helper()
	text, err := json.Marshal(s.Describe())
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// plainNearness follows the definitions word for word, on gonum's cliques.
func plainNearness(name string, x, y [][]float64, epsilon, ramp float64) float64 {
	blocks := append(x[:len(x):len(x)], y...)
	graph := simple.NewUndirectedGraph()
	for i := range blocks {
		graph.AddNode(simple.Node(i))
		for j := range i {
			if floats.Distance(blocks[i], blocks[j], 2) <= epsilon+ramp {
				graph.SetEdge(simple.Edge{F: simple.Node(i), T: simple.Node(j)})
			}
		}
	}
	var balanced, size float64
	for _, class := range topo.BronKerbosch(graph) {
		var inX, inY float64
		for _, member := range class {
			grade := 1.0
			if ramp > 0 {
				grade = 0
				for _, other := range class {
					distance := floats.Distance(blocks[member.ID()], blocks[other.ID()], 2)
					grade += min((epsilon+ramp-distance)/ramp, 1) / float64(len(class))
				}
			}
			if int(member.ID()) < len(x) {
				inX += grade
			} else {
				inY += grade
			}
		}
		a, b := inX/float64(len(x)), inY/float64(len(y))
		size += inX + inY
		balanced += (inX + inY) * map[string]float64{
			"tnm":     min(inX, inY) / max(inX, inY),
			"bfnm":    min(a, b) / max(a, b),
			"it2fnm1": min(a, b) / max(a, b),
			"it2fnm2": 1 - (math.Abs(a-b)/(a+b)+math.Abs(a-b)/max(2-a-b, 1e-300))/2,
			"it2fnm3": 1 - math.Abs(a-b)/(a+b),
		}[name]
	}
	return balanced / size
}

func checkAgainstOracle(t *testing.T, def method.Definition, left, right method.Signature) float32 {
	t.Helper()
	x, y := publish(t, left), publish(t, right)
	want := plainNearness(def.Name, x.Blocks, y.Blocks, x.Epsilon, x.Ramp)
	if x.LowerBlocks != nil {
		want = (want + plainNearness(def.Name, x.LowerBlocks, y.LowerBlocks, x.Epsilon, x.Ramp)) / 2
	}
	tolerance := 1e-7
	if x.Ramp > 0 {
		tolerance = 1.0 / fullGrade
	}
	got := left.Compare(right)
	if got.Estimated || !(math.Abs(float64(got.Value)-want) <= tolerance) {
		t.Errorf("%s on %d and %d blocks: got %v, want %v", def.Name, len(x.Blocks), len(y.Blocks), got, want)
	}
	return got.Value
}

// scatter stores a grid of blocks that lie within spread of the centres.
func scatter(random *rand.Rand, columns, rows int, centres [][blockfeature.Count]uint8, spread int) []byte {
	stored := []byte{byte(columns), byte(rows)}
	for range columns * rows {
		for _, value := range centres[random.IntN(len(centres))] {
			stored = append(stored, value+uint8(random.IntN(spread+1)))
		}
	}
	return stored
}

func TestRandomSetsMatchOracle(t *testing.T) {
	for _, def := range definitions {
		m, random := build(t, def, nil), rand.New(rand.NewPCG(1, 2))
		for round := range 60 {
			side, clusters := 5, 1+round%4
			if round == 0 {
				side, clusters = maxCells, 60
			}
			centres := make([][blockfeature.Count]uint8, clusters)
			for i := range centres {
				for p := range blockfeature.Count {
					centres[i][p] = uint8(random.IntN(190))
				}
			}
			load := func() method.Signature {
				return m.Load(scatter(random, side, side-random.IntN(5), centres, random.IntN(60)))
			}
			checkAgainstOracle(t, def, load(), load())
		}
	}
}

func signFile(t testing.TB, m method.Method, path string) []byte {
	t.Helper()
	return methodtest.Sign(m, methodtest.Photo(t, TNM, testenv.Read(t, path)))
}

func wangPaths(t testing.TB) []string {
	t.Helper()
	paths := testenv.Paths(t, testenv.Data(t, "wang"), "*", "*.jpg")
	if len(paths) != 1000 {
		t.Fatalf("found %d images", len(paths))
	}
	return paths
}

func TestRealPairsMatchOracle(t *testing.T) {
	paths := wangPaths(t)
	for def, firsts := range map[*method.Definition][]int{&TNM: {10, 210, 310, 910}, &IT2FNM3: {920}} {
		m := build(t, *def, nil)
		for _, i := range firsts {
			if checkAgainstOracle(t, *def, m.Load(signFile(t, m, paths[i])), m.Load(signFile(t, m, paths[i+1]))) == 0 {
				t.Errorf("%s: %s shares no class with the next image, so the pair tests little", def.Name, paths[i])
			}
		}
	}
}
