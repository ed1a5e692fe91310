package duplicates_test

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/tasks"
)

// overlapping makes two groups, which share "crop".
func overlapping() files {
	crop := specimen.JPEG(photo(1).SubImage(image.Rect(40, 30, 360, 240)), 95)
	return files{"a": full(1), "a2": full(1), "small": small(1), "small2": small(1), "crop": crop, "crop2": crop}
}

func TestTakingBackSparesOtherFilesWithTheSameBytes(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a": full(1), "b": full(1), "c": full(1)})
	l.decide(tasks.DecideKeepAll, "a", "b", "c")
	l.decide(tasks.DecideUndecided, "b")
	l.want(byDefault, "a, b identical!, c identical")
}

func TestReviewsForetellTheNextSearch(t *testing.T) {
	contents := overlapping()
	contents["a.png"] = specimen.PNG(photo(1))
	l := collect(t, harness.Start(t), "c", contents)
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []tasks.DecisionKind{tasks.DecideKeeper, tasks.DecideKeeper, tasks.DecideKeepAll, tasks.DecideDifferent, tasks.DecideUndecided}
	first := l.search(byDefault)
	if len(first.Groups) < 2 {
		t.Fatalf("the groups are %q", summary(first))
	}

	for range 6 {
		l.decide(tasks.DecideUndecided, slices.Collect(maps.Keys(contents))...)
		shown := first
		var steps []string
		for step := range 4 {
			group := shown.Groups[random.IntN(len(shown.Groups))]
			kind := kinds[random.IntN(len(kinds))]
			keys := []string{group.Keys[1+random.IntN(len(group.Keys)-1)], group.Keys[0]}
			if kind == tasks.DecideDifferent {
				l.setApart(keys[0], group)
			} else {
				l.decide(kind, keys...)
			}
			steps = append(steps, fmt.Sprint(kind, keys))

			next := l.search(byDefault)
			going, atRisk := l.foretold(shown)
			for _, key := range keysOf(shown) {
				if goes := slices.Contains(removable(next), key); goes != going[key] && !atRisk[key] {
					t.Errorf("after %q on %q, %s was foretold wrongly: the groups are %q", steps, summary(shown), key, summary(next))
				}
			}
			if step == 1 && len(next.Groups) > 0 {
				shown = next
			}
		}
	}
}

func TestAChosenTwinLeavesNothingInDoubt(t *testing.T) {
	l := collect(t, harness.Start(t), "c", overlapping())
	result := l.search(byDefault)
	l.decide(tasks.DecideKeeper, "a2", "a")
	l.decide(tasks.DecideKeeper, "crop2", "crop")
	if going, atRisk := l.foretold(result); len(atRisk) > 0 || !going["a"] || !going["crop"] {
		t.Errorf("%v go, and %v are at risk", going, atRisk)
	}
}

// setApart sets a member apart from all the others, as the web UI does.
func (l library) setApart(key string, group tasks.DuplicateGroup) {
	member := group.Members[slices.Index(group.Keys, key)]
	for _, other := range group.Members {
		if other.Digest != member.Digest {
			l.decide(tasks.DecideDifferent, key, other.Key)
		}
	}
}

func keysOf(result tasks.DuplicatesResult) (keys []string) {
	for _, group := range result.Groups {
		keys = append(keys, group.Keys...)
	}
	return keys
}

// foretold reads a result's reviews as the web UI does.
func (l library) foretold(result tasks.DuplicatesResult) (going, atRisk map[string]bool) {
	reviews, err := duplicates.Reviews(l.Context(), l.service.Resources.Indexes, l.name, result)
	harness.Check(l, err)
	byGroup := map[int]duplicates.GroupReview{}
	for _, review := range reviews {
		byGroup[review.Group] = review
	}
	going, atRisk = map[string]bool{}, map[string]bool{}
	for i, group := range result.Groups {
		review := byGroup[i]
		for place, m := range group.Members {
			switch {
			case review.Keeper != nil && *review.Keeper == place, slices.Contains(review.Kept, place):
			case slices.Contains(review.AtRisk, place):
				atRisk[m.Key] = true
			case slices.Contains(review.Removable, place), m.Removable && !slices.Contains(review.Apart, place):
				going[m.Key] = true
			}
		}
	}
	return going, atRisk
}
