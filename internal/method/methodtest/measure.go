package methodtest

import (
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
)

// FindThemes checks that, with def's defaults, at least half of 40 scenes are
// nearest to one of their own theme. Chance would give three of them.
func FindThemes(t *testing.T, def method.Definition) {
	t.Helper()
	scenes := Scenes(def, 40)
	_, signatures := signAll(Build(t, def, nil, Sample{Pictures: scenes}), scenes)
	found := 0
	for i, query := range signatures {
		nearest, best := 0, float32(-1)
		for j, other := range signatures {
			if score := query.Compare(other).Value; j != i && score > best {
				nearest, best = j, score
			}
		}
		if scene.Theme(uint64(nearest)) == scene.Theme(uint64(i)) {
			found++
		}
	}
	if 2*found < len(scenes) {
		t.Errorf("only %d of %d scenes are nearest to one of their theme", found, len(scenes))
	}
}

// Benchmark times Sign, Load and Compare on varied scenes.
func Benchmark(b *testing.B, def method.Definition, given map[string]string) {
	b.Helper()
	const count = 32
	scenes := Scenes(def, count)
	m := Build(b, def, given, Sample{Pictures: scenes})
	stored, signatures := signAll(m, scenes)
	run := func(name string, step func(i int)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				step(i)
			}
		})
	}
	run("Sign", func(i int) { Sign(m, scenes[i%count]) })
	run("Load", func(i int) { m.Load(stored[i%count]) })
	run("Compare", func(i int) { signatures[i%count].Compare(signatures[i/count%count]) })
}
