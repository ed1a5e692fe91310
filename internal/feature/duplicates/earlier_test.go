package duplicates_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/tasks"
)

// searchCosting also returns the seconds' worth of images that the search looked up.
func (l library) searchCosting(request tasks.DuplicatesRequest) (_ []tasks.DuplicateGroup, seconds float64) {
	job, err := l.service.Client.Enqueue(l.Context(), l.name, request)
	harness.Check(l, err)
	result, err := tasks.Await[tasks.DuplicatesResult](l.Context(), l.service.Client, job.ID)
	harness.Check(l, err)
	job, err = l.service.Client.Job(l.Context(), job.ID)
	harness.Check(l, err)
	return result.Groups, job.EstimatedCPUSeconds
}

func withOthers(contents files) files {
	for seed := range 60 {
		contents[fmt.Sprint("other/", seed)] = harness.Picture(seed)
	}
	return contents
}

func TestSearchesWithAReferenceOrAFilterResume(t *testing.T) {
	s := harness.Start(t)
	uploads := collect(t, s, "uploads", withOthers(files{"one": small(101), "two": small(102), "three": small(103), "three large": full(103)}))
	photos := collect(t, s, "photos", files{"one": full(101)})
	resumes := func(request tasks.DuplicatesRequest, first float64, groups ...string) {
		t.Helper()
		found, cost := uploads.searchCosting(request)
		if got := summary(tasks.DuplicatesResult{Groups: found, Against: request.Against}); cost > first/3 || !slices.Equal(got, groups) {
			t.Errorf("%+v: looked up %g seconds' worth after %g, and found %q", request, cost, first, got)
		}
	}

	against := tasks.DuplicatesRequest{Against: "photos"}
	_, first := uploads.searchCosting(against)
	photos.write(files{"two": full(102), "four": full(104)})
	photos.index()
	uploads.write(files{"four": small(104)})
	uploads.index()
	resumes(against, first, "photos:four, uploads:four copy!", "photos:one, uploads:one copy!", "photos:two, uploads:two copy!")
	harness.Check(t, os.Remove(photos.path("one")))
	photos.index()
	resumes(against, first, "photos:four, uploads:four copy!", "photos:two, uploads:two copy!")

	// An old image that passes the next filter is new to it.
	_, first = uploads.searchCosting(tasks.DuplicatesRequest{Where: []string{"width<300"}})
	resumes(tasks.DuplicatesRequest{Where: []string{"width<400"}}, first, "three large, three copy!")
	resumes(tasks.DuplicatesRequest{Where: []string{"width<300"}}, first)
}

func TestALaterSearchDoesLittleAndFindsWhatAFreshOneDoes(t *testing.T) {
	s := harness.Start(t)
	l := collect(t, s, "c", withOthers(files{"one": full(101), "one small": small(101), "two": full(102), "two small": small(102), "three": full(103)}))
	search := func() ([]tasks.DuplicateGroup, float64) { return l.searchCosting(byDefault) }
	_, first := search()

	l.write(files{"three cropped": specimen.JPEG(edit.Apply(photo(103), edit.Cropped, 1), 90), "two smaller": specimen.JPEG(specimen.Scaled(photo(102), 0.4), 85)})
	harness.Check(t, os.Remove(l.path("two")))
	harness.Check(t, os.Rename(l.path("one"), l.path("first")))
	l.index()
	resumed, second := search()
	if second == 0 || second > first/3 {
		t.Errorf("the first search looked up %g seconds' worth, and the second %g", first, second)
	}
	harness.Check(t, s.Resources.Store.Delete(t.Context(), s.Resources.Indexes.Of("c").NoteKey("aligned")))
	if fresh, cost := search(); cost < first || !reflect.DeepEqual(fresh, resumed) {
		t.Errorf("a fresh search of %g seconds found %v, and the resumed one %v", cost, fresh, resumed)
	}
	l.want(byDefault, "first, one small copy!", "three, three cropped edited", "two small, two smaller copy!")

	_, err := s.Client.Forget(t.Context(), "c", "first")
	harness.Check(t, err)
	l.want(byDefault, "three, three cropped edited", "two small, two smaller copy!")
}
