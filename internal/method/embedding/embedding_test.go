package embedding

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/method"
)

func build(t *testing.T, space Space) *Method {
	m, err := New(space, method.Definition{Params: Params}.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// near adds noise of about the given length to a vector.
func near(centre []float32, noise float64, random *rand.Rand) []float32 {
	values := slices.Clone(centre)
	for i := range values {
		values[i] += float32(noise * random.NormFloat64() / math.Sqrt(float64(len(values))))
	}
	return method.UnitLength(values)
}

func encode(t *testing.T, m *Method, values []float32) []byte {
	stored, err := m.Encode(values)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func TestVectorsSurviveEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, dimensions := range []int{2, 100, 384, 512, 1000} {
		m, spike := build(t, Space{Dimensions: dimensions}), make([]float32, dimensions)
		spike[1] = 1
		for _, noise := range []float64{0, 0.2, 10} {
			values, cosine := near(spike, noise, random), float32(0)
			for i, value := range m.Vector(encode(t, m, values)) {
				cosine += value * values[i]
			}
			if cosine < 0.999 {
				t.Errorf("%d dimensions, noise %v: cosine %v", dimensions, noise, cosine)
			}
		}
	}
	for _, bad := range [][]float32{{1}, {0, 0}, {1, float32(math.NaN())}, {1, float32(math.Inf(1))}} {
		if _, err := build(t, Space{Dimensions: 2}).Encode(bad); err == nil {
			t.Errorf("%v was encoded", bad)
		}
	}
}

// The vectors share most of their length, as a network's often do. The query has one copy and
// one look-alike, among unrelated pictures of which thirty are a burst.
func TestScoresKeepTheirMeaningWhenReranked(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	common := near(make([]float32, 256), 1, random)
	query, burst := near(common, 0.7, random), near(common, 0.6, random)
	vectors := [][]float32{near(query, 0.05, random), near(query, 0.45, random)}
	for i := range 150 {
		if i < 30 {
			vectors = append(vectors, near(burst, 0.1, random))
		} else {
			vectors = append(vectors, near(common, 0.7, random))
		}
	}
	m := build(t, Calibrate(vectors))
	var pool [][]byte
	for _, values := range vectors {
		pool = append(pool, encode(t, m, values))
	}
	stored := encode(t, m, query)
	direct := func(member []byte) float32 { return m.Load(stored).Compare(m.Load(member)).Value }
	slices.SortFunc(pool[2:], func(a, b []byte) int { return cmp.Compare(direct(b), direct(a)) })
	scores := m.Rerank(stored, pool)
	if scores[0] < 0.99 || scores[1] < 0.5 || scores[1] > 0.9 || slices.Max(scores[2:]) >= 0.5 || slices.Min(scores) < direct(pool[len(pool)-1]) {
		t.Errorf("the scores are %v", scores)
	}
}
