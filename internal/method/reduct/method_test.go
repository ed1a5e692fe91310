package reduct

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func build(t testing.TB, given map[string]string, pictures []*picture.Picture) (*nrs, [][]byte) {
	t.Helper()
	n := methodtest.Build(t, NRS, given, methodtest.Sample{Pictures: pictures}).(*nrs)
	stored := make([][]byte, len(pictures))
	for i, pic := range pictures {
		stored[i] = n.sign(pic)
	}
	return n, stored
}

func TestConformance(t *testing.T) {
	methodtest.Conform(t, NRS, nil)
	methodtest.Conform(t, NRS, map[string]string{"features": "8", "radius": "0.1"})
}

func TestSurvivesDamage(t *testing.T) { methodtest.SurviveDamage(t, NRS, nil) }

func TestFitOnAPairStillSeesTheirLikeness(t *testing.T) {
	score := func(a, b *picture.Picture) float32 {
		n, stored := build(t, nil, []*picture.Picture{a, b})
		return n.Load(stored[0]).Compare(n.Load(stored[1])).Value
	}
	scenes := methodtest.Scenes(NRS, 2)
	smaller := picture.FromImage(edit.Apply(scene.Draw(0, 384, 256), edit.Resized, 1), NRS.Side)
	if copied, other := score(scenes[0], smaller), score(scenes[0], scenes[1]); copied < scoreOf(0.9) || copied <= other {
		t.Errorf("a copy scores %v and another scene %v", copied, other)
	}
}

func TestRerankKeepsItsPromises(t *testing.T) {
	pictures := methodtest.Scenes(NRS, 40)
	for _, given := range []map[string]string{
		nil,
		{"neighbours": "1", "precision": "0.05", "alpha": "0", "weight": "0.99"},
		{"neighbours": "256", "precision": "1", "alpha": "1"},
	} {
		n, pool := build(t, given, pictures)
		query := n.Load(pool[0])
		direct := func(stored []byte) float32 { return query.Compare(n.Load(stored)).Value }
		slices.SortFunc(pool, func(a, b []byte) int { return cmp.Compare(direct(b), direct(a)) })
		for _, size := range []int{0, 1, 2, len(pool)} {
			for i, score := range n.Rerank(pool[0], pool[:size]) {
				if inRange := score >= direct(pool[size-1]) && score <= 1; !inRange || (score == 1) != (i == 0) {
					t.Errorf("%v: member %d of %d scores %v", given, i, size, score)
				}
			}
		}
	}
}

func TestLabelsShapeOnlyTheReduct(t *testing.T) {
	pictures := methodtest.Scenes(NRS, 60)
	fitted := func(label func(slot int) string) *nrs {
		sample := methodtest.Sample{Pictures: pictures}
		for slot := range pictures {
			sample.Classes = append(sample.Classes, label(slot))
		}
		return methodtest.Build(t, NRS, map[string]string{"features": "32"}, sample).(*nrs)
	}
	without, _ := build(t, map[string]string{"features": "32"}, pictures)
	byTheme := fitted(func(slot int) string { return scene.Theme(uint64(slot)) })
	if slices.Equal(byTheme.reduct, without.reduct) || *byTheme.mean != *without.mean {
		t.Errorf("labels give the reduct %v, and none %v", byTheme.reduct, without.reduct)
	}
	if single := fitted(func(slot int) string { return []string{"", "a"}[slot%2] }); !slices.Equal(single.reduct, without.reduct) {
		t.Error("one class says nothing, but changed the reduct")
	}
}

func TestExplainAndDescribeCoverEveryFamily(t *testing.T) {
	red := painted(96, func(x, y int) [3]uint8 { return [3]uint8{uint8(100 + 59*(x/6%2) + y), 40, 40} })
	scenes := methodtest.Scenes(NRS, 5)
	n, _ := build(t, nil, scenes)
	a := n.Load(n.sign(red)).(*signature)

	changed := slices.Clone(a.values)
	from, to := a.share(families[0])
	for i := from; i < to; i++ {
		changed[i] = -changed[i]
	}
	want := []method.Part{{Name: "colour", Score: 0}, {Name: "location", Score: 1}, {Name: "shape", Score: 1}, {Name: "texture", Score: 1}}
	if got := a.Explain(n.Load(changed)).Parts; !slices.Equal(got, want) {
		t.Errorf("opposite colours are explained as %v", got)
	}

	kept, measured := 0, 0
	for _, f := range a.Describe().(description).Families {
		kept, measured = kept+len(f.Values), measured+f.Measured
	}
	if kept != 256 || measured != 386 {
		t.Errorf("described %d of %d values", kept, measured)
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	pictures := methodtest.Scenes(NRS, 2)
	stored, err := fit(t.Context(), methodtest.Sample{Pictures: pictures}, NRS.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	altered := func(change func(*model)) []byte {
		m, _ := decodeModel(stored, mostFeatures)
		change(m)
		damaged, _ := m.encode()
		return damaged
	}
	for name, damaged := range map[string][]byte{
		"empty":     nil,
		"cut":       stored[:len(stored)-1],
		"longer":    append(slices.Clip(stored), 0),
		"NaN":       altered(func(m *model) { m.Mean[3] = float32(math.NaN()) }),
		"bad word":  altered(func(m *model) { m.Words[3] = 128 }),
		"no reduct": altered(func(m *model) { clear(m.Kept[:]) }),
	} {
		if _, err := NRS.New(NRS.Defaults(), damaged); !errors.Is(err, method.ErrBadModel) {
			t.Errorf("%s model: got %v", name, err)
		}
	}

	if _, err := NRS.New(method.Params{"features": "8"}, stored); !errors.Is(err, method.ErrBadModel) {
		t.Errorf("a model with more features than asked for: got %v", err)
	}

	n, good := build(t, nil, pictures)
	pool := [][]byte{nil, good[1][:7], slices.Repeat([]byte{128}, 999), good[1]}
	for i, score := range n.Rerank(good[0][:100], pool) {
		if inRange := score >= 0 && score <= 1; !inRange {
			t.Errorf("damaged signature %d scores %v", i, score)
		}
	}
}

func TestFitFailsCleanly(t *testing.T) {
	if _, err := fit(t.Context(), methodtest.Sample{Pictures: make([]*picture.Picture, 3)}, NRS.Defaults()); err == nil {
		t.Error("fitted a sample without pictures")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fit(ctx, methodtest.Sample{Pictures: methodtest.Scenes(NRS, 1)}, NRS.Defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit returned %v", err)
	}
}

func BenchmarkNRS(b *testing.B) { methodtest.Benchmark(b, NRS, nil) }
