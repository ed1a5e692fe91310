package duplicates_test

import (
	"errors"
	"os"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

func (l library) decide(kind tasks.DecisionKind, keys ...string) {
	l.Helper()
	harness.Check(l, l.service.Client.Decide(l.Context(), l.name, tasks.Decision{As: kind, Keys: keys}))
}

func (l library) rename(from, to string) {
	harness.Check(l, os.Rename(l.path(from), l.path(to)))
	l.service.Index(l, l.name, tasks.IndexRequest{Full: true})
}

func TestAReviewedGroupReturnsOnlyWithANewMember(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a": full(1), "b": full(1), "c": small(1)})
	first := l.want(byDefault, "a, b identical!, c copy!")
	l.decide(tasks.DecideKeepAll, "a", "b", "c")
	l.rename("b", "renamed")
	if result := l.want(byDefault); result.Reviewed != 1 {
		t.Errorf("%d groups are reviewed", result.Reviewed)
	}
	l.decide(tasks.DecideUndecided, "a", "renamed", "c")
	l.want(byDefault, "a, c copy!, renamed identical!")

	l.decide(tasks.DecideKeepAll, "a", "renamed", "c")
	l.write(files{"0": full(1)})
	l.index()
	if again := l.want(byDefault, "a, 0 identical!, c copy, renamed identical"); again.Groups[0].ID != first.Groups[0].ID {
		t.Error("the group has another ID")
	}
}

func TestDifferentImagesStayApart(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a": full(1), "a2": full(1), "b": small(1), "x": full(2), "y": full(2)})
	l.decide(tasks.DecideDifferent, "b", "a")
	l.decide(tasks.DecideDifferent, "x", "y")
	l.rename("b", "renamed")
	l.want(byDefault, "a, a2 identical!")
	l.decide(tasks.DecideUndecided, "renamed")
	l.want(byDefault, "a, a2 identical!, renamed copy!")
}

func TestAnotherKeeperCanBeChosen(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a": full(1), "b": full(1), "c": small(1)})
	first := l.search(byDefault)
	l.decide(tasks.DecideKeeper, "b", "a", "c")
	if result := l.want(byDefault, "b, a identical!, c copy!"); result.Groups[0].ID != first.Groups[0].ID {
		t.Error("the group has another ID")
	}
	l.decide(tasks.DecideKeeper, "c", "a", "b")
	l.want(byDefault, "a, b identical!", "c, a copy")
}

func TestDecisionsReachTheReference(t *testing.T) {
	s := harness.Start(t)
	collect(t, s, "old", files{"a": full(1)})
	l := collect(t, s, "new", files{"a": small(1)})
	decision := tasks.Decision{As: tasks.DecideDifferent, Keys: []string{"a"}, Images: []tasks.DecisionImage{{Collection: "old", Key: "a"}}}
	harness.Check(t, s.Client.Decide(t.Context(), "new", decision))
	if result := l.want(tasks.DuplicatesRequest{Against: "old"}); result.AlreadyThere != 0 {
		t.Errorf("%d images are already there", result.AlreadyThere)
	}
}

func TestBadDecisionsChangeNothing(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a": full(1), "b": full(1)})
	for _, c := range []struct {
		as   tasks.DecisionKind
		keys []string
		want error
	}{
		{"same", []string{"a", "b"}, tasks.ErrInvalid},
		{tasks.DecideKeepAll, nil, tasks.ErrInvalid},
		{tasks.DecideDifferent, []string{"a"}, tasks.ErrInvalid},
		{tasks.DecideDifferent, []string{"a", "a"}, tasks.ErrInvalid},
		{tasks.DecideKeepAll, []string{"a", "b", "absent"}, tasks.ErrNotFound},
	} {
		if err := l.service.Client.Decide(t.Context(), "c", tasks.Decision{As: c.as, Keys: c.keys}); !errors.Is(err, c.want) {
			t.Errorf("%s %q: got %v, want %v", c.as, c.keys, err, c.want)
		}
	}
	l.want(byDefault, "a, b identical!")
}
