//go:build linux

package faults

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

func (tr *trial) indexResult(job string) tasks.IndexResult {
	tr.t.Helper()
	tr.job = job
	tr.succeeds()
	result, err := tasks.Await[tasks.IndexResult](tr.t.Context(), tr.client, job)
	check(tr.t, err)
	return result
}

// oneDoesTheWork makes that one of the jobs the trial's.
func (tr *trial) oneDoesTheWork() {
	jobs, err := tr.client.Jobs(tr.t.Context(), "", 100)
	check(tr.t, err)
	jobs = slices.DeleteFunc(jobs, func(job tasks.Job) bool { return tr.indexResult(job.ID).Indexed == 0 })
	if len(jobs) != 1 {
		tr.t.Fatalf("%d jobs signed images", len(jobs))
	}
	tr.job = jobs[0].ID
}

func rivalJobs(tr *trial) {
	tr.begin()
	for range 7 {
		tr.enqueue()
	}
	tr.oneDoesTheWork()
}

func rivalProcesses(tr *trial) {
	first := tr.run(tr.work.command...)
	tr.reach()
	second := tr.run(tr.work.command...)
	until(tr.t, "the second asks for the lock", func() (asked bool) {
		tr.wire.locked(func() { asked = tr.wire.claimants[second] })
		return asked
	})
	tr.goOn()
	first.succeeds()
	second.succeeds()
	tr.oneDoesTheWork()
}

// ownSource returns a trial with a source of ten pictures that it may change.
func (w *world) ownSource(t *testing.T, name string) (*trial, storage.Bucket) {
	source := w.s3.Bucket(t, name)
	for i := range 10 {
		check(t, storage.WriteAll(t.Context(), source, harness.Key(i), harness.Picture(i)))
	}
	return w.newTrial(t, &workload{request: tasks.IndexRequest{Source: "s3://" + name, Methods: []string{"cch"}}}, 0), source
}

// objectsChange replaces one object and deletes another, between the listing and their downloads.
func objectsChange(t *testing.T, w *world) {
	tr, source := w.ownSource(t, "changing")
	changes := map[string]func() error{
		"/changing/" + harness.Key(3): func() error { return storage.WriteAll(t.Context(), source, harness.Key(3), queryPicture) },
		"/changing/" + harness.Key(7): func() error { return source.Delete(t.Context(), harness.Key(7)) },
	}
	tr.wire.setWeather(func(r *http.Request) testenv.Fault {
		if change, ok := changes[r.URL.Path]; ok && change() != nil {
			t.Errorf("cannot change %s", r.URL.Path)
		}
		return nil
	})
	tr.addWorker()
	tr.enqueue()
	if got := tr.indexResult(tr.job); got.Indexed != 9 {
		t.Fatalf("the job gave %+v", got)
	}
	answer, err := ask(t.Context(), tr.coldHost())
	if err != nil || answer.Matches[0] != (tasks.Match{Key: harness.Key(3), Score: 1}) {
		t.Fatalf("a search for the new picture gave %v, %v", answer, err)
	}
	tr.enqueue()
	if got := tr.indexResult(tr.job); got.Indexed != 0 || got.Unchanged != 9 || got.Skipped != 0 {
		t.Fatalf("the next job gave %+v", got)
	}
}

// receiptOutlivesData takes away the data of a finished part: a single one, which
// would be published as it is, and one of several, which are merged.
func receiptOutlivesData(t *testing.T, w *world) {
	single, _ := w.ownSource(t, "single")
	single.makeRoom()
	several := w.newTrial(t, &workload{request: tasks.IndexRequest{Source: photos, Methods: []string{"cch"}}}, 0)
	for _, tr := range []*trial{single, several} {
		lost := false
		tr.wire.setWeather(func(r *http.Request) testenv.Fault {
			if !lost && r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/receipts/") {
				lost = storage.DeleteAll(t.Context(), tr.store, "indexes/c/data/") == nil
			}
			return nil
		})
		tr.addWorker()
		tr.enqueue()
		tr.succeeds()
		got := tr.outcome()

		check(t, tr.coldHost().Indexes.Of(collection).Destroy(t.Context()))
		tr.enqueue()
		tr.succeeds()
		if want := tr.outcome(); !maps.Equal(got, want) {
			t.Errorf("the job left\n%v\nand an undisturbed one\n%v", got, want)
		}
	}
}
