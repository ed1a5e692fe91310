package duplicates

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/closelook"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// groupWith groups contents whose verdicts are given, each aligned with the eight that
// follow it. A member's key is its content's number.
func groupWith(t *testing.T, count int, loosest tasks.Relation, judge func(a, b int) closelook.Verdict) (result tasks.DuplicatesResult, looks int) {
	contents := make([]*content, count)
	for i := range contents {
		f := &file{Entry: index.Entry{Key: fmt.Sprintf("%05d", i), Digest: index.Digest{byte(i), byte(i >> 8)}}, readable: true}
		f.sameFile = f
		contents[i] = &content{place: int32(i), files: []*file{f}}
	}
	var aligned []scoredPair
	for a := range count {
		for b := a + 1; b < min(a+9, count); b++ {
			aligned = append(aligned, scoredPair{contentPair{contents[a], contents[b]}, fingerprint.Match{Score: 1 / float32(b-a)}})
		}
	}
	g := newGrouper(contents, false, &decision.Set{}, func(_ context.Context, pairs []contentPair) (found []copies.Look, _ error) {
		for _, p := range pairs {
			found = append(found, copies.Look{Verdict: judge(int(p.a.place), int(p.b.place))})
		}
		looks += len(pairs)
		return found, nil
	})
	if _, err := g.explore(t.Context(), aligned); err != nil {
		t.Fatal(err)
	}
	stars, held, err := g.group(t.Context(), loosest)
	if err != nil {
		t.Fatal(err)
	}
	g.report(&result, stars, held)
	return result, looks
}

var equalPixels = closelook.Verdict{Relation: closelook.Copy, AHoldsB: true, BHoldsA: true}

func TestGroupsDoNotChain(t *testing.T) {
	result, _ := groupWith(t, 6, tasks.RelationEdited, func(a, b int) closelook.Verdict {
		if max(a-b, b-a) <= 2 {
			return equalPixels
		}
		return closelook.Verdict{}
	})
	if got := fmt.Sprint(result.Groups[0].Keys, result.Groups[1].Keys); got != "[00000 00001 00002] [00003 00004 00005]" {
		t.Errorf("got %s", got)
	}
}

func TestCrowdsTakeFewLooks(t *testing.T) {
	const count = 5000
	similar := closelook.Verdict{Relation: closelook.Similar}
	for _, c := range []struct {
		name          string
		loosest       tasks.Relation
		judge         func(a, b int) closelook.Verdict
		copies, looks int
	}{
		{"frames of one scene", "edited", func(int, int) closelook.Verdict { return similar }, 0, missesPerCrowd},
		{"frames, when asked for", "similar", func(int, int) closelook.Verdict { return similar }, 0, 3 * count},
		{"copies", "edited", func(int, int) closelook.Verdict { return equalPixels }, count - 1, 2 * count},
		{"copies of which none holds another", "edited", func(int, int) closelook.Verdict { return closelook.Verdict{Relation: closelook.Copy} }, 0, 4 * count},
		{"frames with a copy each", "edited", func(a, b int) closelook.Verdict {
			if a/2 == b/2 {
				return equalPixels
			}
			return similar
		}, count / 2, 4 * count},
	} {
		if result, looks := groupWith(t, count, c.loosest, c.judge); result.Copies != c.copies || looks > c.looks {
			t.Errorf("%s: %d copies in %d looks, want %d in at most %d", c.name, result.Copies, looks, c.copies, c.looks)
		}
	}
}

// However the verdicts contradict each other, a removable file has a keeper that holds it and stays.
func TestNoVerdictsMakeRemovalUnsafe(t *testing.T) {
	removed := 0
	for seed := range uint64(300) {
		var judge func(a, b int) closelook.Verdict
		judge = func(a, b int) closelook.Verdict {
			if a > b {
				return judge(b, a).Reversed()
			}
			random := rand.New(rand.NewPCG(seed, uint64(a<<16|b)))
			return closelook.Verdict{
				Relation: closelook.Relation(min(random.IntN(6), 3)), AHoldsB: random.IntN(2) == 0, BHoldsA: random.IntN(2) == 0,
				Better: closelook.Side(random.IntN(3)),
			}
		}
		result, _ := groupWith(t, 14, tasks.RelationSimilar, judge)
		var keepers, gone []int
		for _, group := range result.Groups {
			keeper := numberOf(group.Members[0])
			keepers = append(keepers, keeper)
			for _, m := range group.Members[1:] {
				if !m.Removable {
					continue
				}
				if v := judge(keeper, numberOf(m)); v.Relation != closelook.Copy || !v.AHoldsB || slices.Contains(gone, numberOf(m)) {
					t.Fatalf("seed %d: %s is wrongly removable in %v", seed, m.Key, group.Keys)
				}
				gone = append(gone, numberOf(m))
			}
		}
		if slices.ContainsFunc(keepers, func(keeper int) bool { return slices.Contains(gone, keeper) }) {
			t.Fatalf("seed %d: of the keepers %v, some are among the removable %v", seed, keepers, gone)
		}
		removed += len(gone)
	}
	if removed < 1000 {
		t.Errorf("only %d files were removable", removed)
	}
}

func numberOf(m tasks.Duplicate) (number int) {
	_, _ = fmt.Sscanf(m.Key, "%d", &number)
	return number
}

func TestNamesOfCopies(t *testing.T) {
	for _, key := range []string{"a (1).jpg", "a(12).jpg", "d/a - Copy.jpg", "a - Copy (2).jpg", "a copy 2.png", "Copy of a.jpg", "a (copy).jpg", "a - Kopie.jpg", "a_copy"} {
		if !namedAsCopy(key) {
			t.Errorf("%q is the name of a copy", key)
		}
	}
	for _, key := range []string{"a.jpg", "Paris (2019).jpg", "microscopy.jpg", "copy/a.jpg", "a (1)/b.jpg", "copyright.png"} {
		if namedAsCopy(key) {
			t.Errorf("%q is not the name of a copy", key)
		}
	}
}
