//go:build linux

package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const (
	collection = "c"
	photos     = "s3://photos"
)

// workload is a job, and what an undisturbed run of it does.
type workload struct {
	name    string
	request tasks.Request
	command []string       // that makes the same request, if one does
	route   string         // that does, once the collection is defined
	base    storage.Bucket // the store that it starts from, if not an empty one

	before, after *tasks.Answer // to the searcher
	outcome       map[string]string
	writes        tally
}

func (w *workload) indexes() bool { return w.request.Kind() == tasks.KindIndex }

// world is the S3 server that all trials share, with the source that they index.
type world struct {
	s3     *testenv.S3
	stores atomic.Int32
	busy   chan struct{} // a place for each trial that has not reached its moment

	workloads []*workload
	matrix    *workload // one of them
}

func newWorld(t *testing.T) *world {
	w := &world{s3: testenv.MinIO(t), busy: make(chan struct{}, 3)}
	for _, setting := range w.s3.Env() { // t.Setenv would rule out parallel tests
		name, value, _ := strings.Cut(setting, "=")
		check(t, os.Setenv(name, value))
	}
	source := w.s3.Bucket(t, "photos")
	put := func(from, to, picture int) {
		for i := from; i < to; i++ {
			check(t, storage.WriteAll(t.Context(), source, harness.Key(i), harness.Picture(picture+i)))
		}
	}
	first := &workload{
		name: "index", request: tasks.IndexRequest{Source: photos, Methods: []string{"fusion", "tnm"}},
		command: []string{"index", photos, "--name", collection, "--methods", "fusion,tnm"}, route: "index",
	}
	put(0, 60, 0)
	old := w.rehearse(t, &workload{name: "earlier", request: first.request})

	put(60, 96, 0)
	put(0, 2, 1000)
	check(t, source.Delete(t.Context(), harness.Key(5)))
	check(t, storage.WriteAll(t.Context(), source, "notes.txt", []byte("no image")))
	for seed := 10; seed < 14; seed++ {
		check(t, storage.WriteAll(t.Context(), source, fmt.Sprintf("larger/%d.jpg", seed), scene.JPEG(uint64(seed), 288, 192)))
	}
	current := w.rehearse(t, first)

	var queries tasks.QueryRequest
	for seed := 10; seed < 80; seed++ { // too many for one task
		queries.Queries = append(queries.Queries, tasks.Query{Example: tasks.Example{Key: harness.Key(seed)}, K: 3})
	}
	w.matrix = &workload{
		name: "matrix", base: old, request: tasks.MatrixRequest{Method: "tnm"},
		command: []string{"matrix", collection, "--method", "tnm"}, route: "matrices",
	}
	w.workloads = []*workload{
		first,
		{name: "reindex", base: old, request: tasks.IndexRequest{}, command: []string{"index", "--name", collection}, route: "index"},
		w.matrix,
		{name: "duplicates", base: current, request: tasks.DuplicatesRequest{}, command: []string{"duplicates", collection}, route: "duplicates"},
		{name: "evaluation", base: old, request: tasks.EvaluationRequest{}, command: []string{"eval", collection}, route: "evaluations"},
		{name: "queries", base: current, request: queries, route: "queries"},
	}
	for _, work := range w.workloads[1:] {
		w.rehearse(t, work)
	}
	return w
}

// rehearse notes what a workload does on one worker with no fault, and returns the store that it leaves.
func (w *world) rehearse(t *testing.T, work *workload) (store storage.Bucket) {
	if !t.Run("undisturbed/"+work.name, func(t *testing.T) {
		tr := w.newTrial(t, work, 0)
		work.before, _ = ask(t.Context(), tr.coldHost())
		tr.addWorker()
		tr.enqueue()
		tr.succeeds()
		tr.workers[0].signal(syscall.SIGTERM) // it has tidied up by the time that it exits
		tr.workers[0].succeeds()
		work.writes = tr.wire.counted()
		if work.writes.untilParts == 0 {
			t.Fatal("the job has no parts for a fault to strike")
		}
		var err error
		work.after, err = ask(t.Context(), tr.coldHost())
		check(t, err)
		work.outcome, store = tr.outcome(), tr.store
	}) {
		t.FailNow()
	}
	return store
}

var queryPicture = harness.Picture(7)

// ask ranks the whole collection.
func ask(ctx context.Context, resources *process.Resources) (*tasks.Answer, error) {
	answer, err := search.Search(ctx, resources, collection, tasks.Query{Example: tasks.Example{Image: queryPicture}, K: 1000})
	if err != nil {
		return nil, err
	}
	return &answer, nil
}

// outcome is everything that the job has left for its user: the result files, and
// the index. Data is named by its checksum, so equal manifests mean equal bytes.
func (tr *trial) outcome() map[string]string {
	ctx := tr.t.Context()
	found := map[string]string{}
	for name, data := range readAll(tr.t, tr.store, layout.ResultKey(tr.job, "")) {
		found[name] = document.Sum(data)
		if name == layout.ResultFile {
			found[name] += fmt.Sprintf(" %.500s", data)
		}
	}
	snapshot, err := tr.coldHost().Indexes.Of(collection).Snapshot(ctx)
	check(tr.t, err)
	for _, column := range snapshot.Columns {
		for _, err := range snapshot.Signatures(ctx, column, 0, snapshot.Len()) {
			check(tr.t, err)
		}
	}
	content, err := json.Marshal([]any{snapshot.Columns, snapshot.Layers})
	check(tr.t, err)
	found["index"] = fmt.Sprintf("generation %d, %d images, %d skipped, %s", snapshot.Generation, snapshot.Images, snapshot.Skipped, document.Sum(content))
	return found
}

// readAll returns the objects below a prefix, by the rest of their keys.
func readAll(t *testing.T, bucket storage.Bucket, prefix string) map[string][]byte {
	objects := map[string][]byte{}
	for object, err := range bucket.List(t.Context(), prefix, "") {
		check(t, err)
		objects[object.Key[len(prefix):]], _, err = storage.ReadAll(t.Context(), bucket, object.Key, document.MaxSize)
		check(t, err)
	}
	return objects
}
