package duplicates_test

import (
	"encoding/csv"
	"fmt"
	"image"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/tasks"
)

func trimmed(seed uint64) []byte {
	return specimen.JPEG(photo(seed).SubImage(image.Rect(30, 20, 360, 240)), 90)
}

func TestOnlyWhatTheKeeperHoldsIsRemovable(t *testing.T) {
	s := harness.Start(t)
	l := collect(t, s, "c", files{
		"z.jpg": full(1), "z2.jpg": full(1), "small.jpg": small(1), "small2.jpg": small(1), "crop.jpg": trimmed(1),
		"=twin.jpg": full(2), "\"twin\"\n2": full(2), "other.jpg": full(3),
	})
	twins := "\"twin\"\n2, =twin.jpg identical!"
	result := l.want(byDefault, twins, "z.jpg, crop.jpg edited, small.jpg copy!, small2.jpg copy!, z2.jpg identical!")
	if bytes := len(full(1)) + 2*len(small(1)) + len(full(2)); result.Copies != 4 || result.CopyBytes != int64(bytes) || result.Images != 8 {
		t.Errorf("%d copies of %d bytes among %d images", result.Copies, result.CopyBytes, result.Images)
	}
	if m := members(result)["small2.jpg"]; m.Width != 192 || m.IdenticalTo != "small.jpg" || m.Identical || !slices.Contains(m.Differences, "resized") {
		t.Errorf("the second small copy is %+v", m)
	}
	if m := members(result)["crop.jpg"]; !slices.Contains(m.Differences, "cropped") {
		t.Errorf("the crop is %+v", m)
	}

	newest, err := s.Client.NewestDuplicates(t.Context(), "c")
	harness.Check(t, err)
	body, _, err := s.Client.OpenResult(t.Context(), newest.Job, result.Files.CSV)
	harness.Check(t, err)
	defer body.Close()
	table, err := csv.NewReader(body).ReadAll()
	harness.Check(t, err)
	var toDelete []string
	for _, row := range table[1:] {
		if row[1] == "false" {
			toDelete = append(toDelete, row[3])
		}
	}
	if want := []string{"'=twin.jpg", "z2.jpg", "small.jpg", "small2.jpg"}; len(table) != 8 || !slices.Equal(toDelete, want) {
		t.Errorf("the table is %q", table)
	}

	if narrow := l.want(tasks.DuplicatesRequest{Where: []string{"width<200"}}, "small.jpg, small2.jpg identical!"); narrow.Images != 2 {
		t.Errorf("%d images pass the filter", narrow.Images)
	}
	l.want(tasks.DuplicatesRequest{Match: "copy"}, twins, "z.jpg, small.jpg copy!, small2.jpg copy!, z2.jpg identical!")
	l.want(tasks.DuplicatesRequest{Match: "identical"}, twins, "small.jpg, small2.jpg identical!", "z.jpg, z2.jpg identical!")
}

func TestAnEditKeepsItsOwnCopiesInASecondGroup(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a.jpg": full(1), "crop.jpg": trimmed(1), "old/crop.jpg": trimmed(1)})
	result := l.want(byDefault, "a.jpg, crop.jpg edited", "crop.jpg, old/crop.jpg identical!")
	if len(result.Groups) == 2 && result.Groups[0].ID == result.Groups[1].ID {
		t.Error("the groups share an ID")
	}
}

func TestWishesChooseTheKeeperButLoseNothing(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{"a/1.jpg": full(1), "b/1.jpg": full(1), "c/1.jpg": full(1), "web/1.jpg": small(1)})
	l.want(tasks.DuplicatesRequest{Prefer: []string{"c/", "b/"}}, "c/1.jpg, a/1.jpg identical!, b/1.jpg identical!, web/1.jpg copy!")
	l.want(tasks.DuplicatesRequest{Protect: []string{"b/", "web/"}, Prefer: []string{"c/"}}, "b/1.jpg, a/1.jpg identical!, c/1.jpg identical!, web/1.jpg copy")
	l.want(tasks.DuplicatesRequest{Prefer: []string{"web/"}}, "a/1.jpg, b/1.jpg identical!, c/1.jpg identical!", "web/1.jpg, a/1.jpg copy")

	harness.Check(t, os.Chtimes(l.path("b/1.jpg"), time.Time{}, time.Unix(1_600_000_000, 0)))
	l.index()
	result := l.want(byDefault, "b/1.jpg, a/1.jpg identical!, c/1.jpg identical!, web/1.jpg copy!")
	if reason := result.Groups[0].Members[0].Reason; reason != "it is the older file" {
		t.Errorf("the keeper was chosen because %s", reason)
	}
}

func TestCaptureDatesAreNeverLost(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{
		"large.jpg": full(1), "dated.jpg": specimen.TakenAt(small(1), "2023:07:14 15:30:00"),
		"first.jpg": specimen.TakenAt(full(2), "2023:07:14 15:30:00"), "second.jpg": specimen.TakenAt(full(2), "2023:07:14 15:30:01"),
	})
	result := l.want(byDefault, "first.jpg, second.jpg copy", "large.jpg, dated.jpg copy")
	if reason := members(result)["dated.jpg"].Reason; !strings.Contains(reason, "capture") {
		t.Errorf("the dated copy stays because %s", reason)
	}
}

func TestTheReferenceLosesNothing(t *testing.T) {
	s := harness.Start(t)
	collect(t, s, "old", files{"a": full(1), "b": small(2), "c": full(3), "c2": full(3), "d": full(4), "d2": small(4), "f": full(6)})
	l := collect(t, s, "new", files{"a": small(1), "b": full(2), "c": full(3), "e": full(5), "e2": full(5), "f": trimmed(6), "f2": trimmed(6)})
	result := l.want(tasks.DuplicatesRequest{Against: "old"},
		"old:a, new:a copy!", "old:b, new:b copy", "old:c, new:c identical!, old:c2 identical", "old:f, new:f edited, new:f2 edited")
	if result.AlreadyThere != 5 || result.Images != 7 {
		t.Errorf("%d of %d images are already there", result.AlreadyThere, result.Images)
	}
}

func TestAFileIsNotItsOwnCopy(t *testing.T) {
	s := harness.Start(t)
	outer := collect(t, s, "outer", files{"in/only.jpg": full(1), "in/a.jpg": full(2), "out/a.jpg": full(2)})
	inner := library{t, s, "inner", outer.path("in")}
	inner.index()
	again := library{t, s, "again", outer.folder}
	again.index()
	outer.want(tasks.DuplicatesRequest{Against: "inner"}, "inner:a.jpg, outer:out/a.jpg identical!")
	inner.want(tasks.DuplicatesRequest{Against: "outer"}, "outer:out/a.jpg, inner:a.jpg identical")
	outer.want(tasks.DuplicatesRequest{Against: "again"})
}

func TestLinksFreeNothing(t *testing.T) {
	l := library{t, harness.Start(t), "c", t.TempDir()}
	l.write(files{"a": full(1), "b": full(2), "b2": full(2), "c": full(3), "c2": full(3)})
	harness.Check(t, os.Link(l.path("a"), l.path("a2")))
	harness.Check(t, os.Symlink("a", l.path("a3")))
	harness.Check(t, os.Link(l.path("b2"), t.TempDir()+"/elsewhere"))
	harness.Check(t, os.Link(l.path("c2"), l.path("c3")))
	l.index()
	result := l.want(byDefault, "a, a2 identical", "b, b2 identical!", "c, c2 identical!, c3 identical!")
	if result.CopyBytes != int64(len(full(3))) {
		t.Errorf("%d bytes are freed, want one file's %d", result.CopyBytes, len(full(3)))
	}
	l.want(tasks.DuplicatesRequest{Protect: []string{"c3", "c2"}}, "a, a2 identical", "b, b2 identical!", "c2, c identical!, c3 identical")
}

func TestFilesAreTakenAsTheyNowAre(t *testing.T) {
	l := collect(t, harness.Start(t), "c", files{
		"a": full(1), "a2": full(1), "a3": small(1), "b": full(2), "b2": small(2), "c": full(3), "c2": full(3),
	})
	l.want(byDefault, "a, a2 identical!, a3 copy!", "b, b2 copy!", "c, c2 identical!")
	harness.Check(t, os.Remove(l.path("a")))
	l.write(files{"b": full(4)})
	harness.Check(t, os.Remove(l.path("c")))
	harness.Check(t, os.Symlink("c2", l.path("c")))
	if result := l.want(byDefault, "a2, a3 copy!"); result.Changed != 3 {
		t.Errorf("%d files have changed", result.Changed)
	}

	harness.Check(t, os.Rename(l.folder, l.folder+"-unplugged"))
	if result := l.search(byDefault); result.Copies != 0 || len(result.Groups) == 0 || len(result.Warnings) == 0 {
		t.Errorf("without a source: %+v", result)
	}
}

func TestResultsSayWhenTheyAreStale(t *testing.T) {
	s := harness.Start(t)
	old := collect(t, s, "old", files{"a": full(1)})
	l := collect(t, s, "new", files{"a": full(1)})
	result := l.search(tasks.DuplicatesRequest{Against: "old"})
	wantChanges := func(result tasks.DuplicatesResult, want ...string) {
		t.Helper()
		if got, err := s.Client.Outdated(t.Context(), "new", result); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	l.index()
	wantChanges(result)
	old.write(files{"b": full(2)})
	old.index()
	wantChanges(result, "collection old has changed")

	result = l.search(byDefault)
	harness.Check(t, s.Resources.Indexes.Of("new").Destroy(t.Context()))
	l.index()
	wantChanges(result, "collection new has changed")
	if _, err := s.Client.NewestDuplicates(t.Context(), "new"); err == nil {
		t.Error("the new collection has inherited a search")
	}

	result = l.search(byDefault)
	l.decide(tasks.DecideKeepAll, "a")
	wantChanges(result, "the decisions have changed")
	wantChanges(tasks.DuplicatesResult{Generation: 1}, "it was made by nearset 0.1.0, which did not check what is removable")
}

// Near-identical files crowd out each other's candidates. Blank pages, which are
// the largest crowd, spread them over more than one band.
func TestCrowdsStayWholeOnAnyNumberOfWorkers(t *testing.T) {
	duplicates.StoreLists(t)
	s, contents := harness.Start(t), files{}
	pictures := [][]byte{harness.Picture(1), harness.Picture(2), harness.Picture(3)}
	blank := specimen.JPEG(image.NewGray(image.Rect(0, 0, 64, 8)), 90)
	for i := range 600 {
		picture, kind := blank, 3
		if i%10 == 0 {
			picture, kind = pictures[i%3], i%3
		}
		contents[fmt.Sprintf("%04d-%d", i, kind)] = specimen.Commented(picture, fmt.Sprint(i))
	}
	l := collect(t, s, "c", contents)
	alone := l.search(byDefault)
	if len(alone.Groups) != 4 || len(members(alone)) != 596 {
		t.Fatalf("%d groups hold %d members", len(alone.Groups), len(members(alone)))
	}
	for _, group := range alone.Groups {
		if slices.ContainsFunc(group.Keys, func(key string) bool { return key[5] != group.Keys[0][5] }) {
			t.Errorf("the group of %s holds another picture", group.Keys[0])
		}
	}
	s.AddWorker(t)
	s.AddWorker(t)
	if shared := l.search(byDefault); !reflect.DeepEqual(shared, alone) {
		t.Error("three workers, with the looks remembered, found other groups than one")
	}
}

func TestAnEditedFileDoesNotDisplaceItsOriginal(t *testing.T) {
	dated := func(file []byte) []byte { return specimen.TakenAt(file, "2023:07:14 15:30:00") }
	l := collect(t, harness.Start(t), "c", files{
		"original": dated(specimen.JPEG(photo(1), 80)),
		"framed":   specimen.JPEG(edit.Apply(photo(1), edit.Bordered, 1), 95),
		"mirrored": specimen.JPEG(edit.Apply(specimen.Decode(specimen.JPEG(photo(1), 80)), edit.Mirrored, 1), 100),
	})
	l.want(byDefault, "original, framed edited, mirrored edited")
}
