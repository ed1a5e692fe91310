package duplicates_test

import (
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/tasks"
)

func TestALaterSearchDoesLittleAndFindsWhatAFreshOneDoes(t *testing.T) {
	s, contents := harness.Start(t), files{"one": full(101), "one small": small(101), "two": full(102), "two small": small(102), "three": full(103)}
	for seed := range 60 {
		contents[fmt.Sprint("other/", seed)] = harness.Picture(seed)
	}
	l := collect(t, s, "c", contents)
	search := func() (groups []tasks.DuplicateGroup, estimatedSeconds float64) {
		job, err := s.Client.Enqueue(t.Context(), "c", byDefault)
		harness.Check(t, err)
		result, err := tasks.Await[tasks.DuplicatesResult](t.Context(), s.Client, job.ID)
		harness.Check(t, err)
		job, err = s.Client.Job(t.Context(), job.ID)
		harness.Check(t, err)
		return result.Groups, job.EstimatedCPUSeconds
	}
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
