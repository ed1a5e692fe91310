package reindex_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// settled is a service with the collection c.
type settled struct {
	*harness.Service
	t      *testing.T
	folder string
}

func settle(t *testing.T, images int) settled {
	s := settled{harness.Start(t), t, harness.Pictures(t, images)}
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	return s
}

func (s settled) summary() catalog.Summary {
	summary, err := catalog.Summarise(s.t.Context(), s.Resources.Indexes.Of("c"))
	harness.Check(s.t, err)
	return summary
}

func (s settled) save(request tasks.IndexRequest) error {
	_, err := catalog.Save(s.t.Context(), s.Resources, "c", catalog.Change{IndexRequest: request, Given: time.Now()})
	return err
}

func TestChangesComeToTheSameInAnyOrder(t *testing.T) {
	s := settle(t, 1)
	requests := []tasks.IndexRequest{
		{Schedule: "@hourly", Exclude: []string{"a"}, Labels: &tasks.Labels{Folders: true}},
		{Schedule: "@daily", Exclude: []string{"b"}},
		{DropPatterns: []string{"a"}, Labels: &tasks.Labels{}},
		{Schedule: "@weekly"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 6 {
		began := time.Now().Add(time.Duration(round) * time.Hour)
		var saves errgroup.Group
		saves.SetLimit(1 + 3*(round%2))
		for _, i := range slices.Concat(random.Perm(len(requests)), random.Perm(len(requests))) {
			saves.Go(func() error {
				_, err := catalog.Save(t.Context(), s.Resources, "c", catalog.Change{IndexRequest: requests[i], Given: began.Add(time.Duration(i)), Late: true})
				return err
			})
		}
		harness.Check(t, saves.Wait())
		if got := s.summary(); got.Schedule != "@weekly" || got.Labelled || !slices.Equal(got.Exclude, []string{"b"}) {
			t.Fatalf("round %d left %+v", round, got)
		}
	}
}

func TestARetriedJobLeavesNewerSettings(t *testing.T) {
	s := settle(t, 1)
	harness.Check(t, os.Rename(s.folder, s.folder+"-away"))
	old, err := s.Client.Enqueue(t.Context(), "c", tasks.IndexRequest{Schedule: "@hourly"})
	harness.Check(t, err)
	if _, err := tasks.Await[tasks.IndexResult](t.Context(), s.Client, old.ID); err == nil || s.summary().Schedule != "@hourly" {
		t.Fatalf("without its folder, the job gave error %v and left %+v", err, s.summary())
	}
	harness.Check(t, s.save(tasks.IndexRequest{Source: s.folder, Schedule: "off"}))

	harness.Check(t, os.Rename(s.folder+"-away", s.folder))
	_, err = s.Client.Retry(t.Context(), old.ID)
	harness.Check(t, err)
	_, err = tasks.Await[tasks.IndexResult](t.Context(), s.Client, old.ID)
	if got := s.summary(); err != nil || got.Schedule != "" || !got.NextRun.IsZero() {
		t.Errorf("the retry gave error %v and left %+v", err, got)
	}
}

func TestTheGoClientSavesSettingsWhenTheyAreGiven(t *testing.T) {
	s := settled{harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir()), t, harness.Pictures(t, 2)}
	giveAndCancel := func(request tasks.IndexRequest) {
		job, err := s.Client.Enqueue(t.Context(), "c", request)
		harness.Check(t, err)
		_, err = s.Client.Cancel(t.Context(), job.ID)
		harness.Check(t, err)
	}
	want := func(settings string) {
		t.Helper()
		got := s.summary()
		if got := fmt.Sprint(got.Source == s.folder, got.Methods, got.Params, got.Exclude, got.Schedule); got != settings {
			t.Fatalf("the settings are %s, want %s", got, settings)
		}
	}
	giveAndCancel(tasks.IndexRequest{Source: s.folder + "-mistyped", Exclude: []string{"a"}})
	giveAndCancel(tasks.IndexRequest{Source: s.folder, Methods: []string{"cch", "tnm", "bfnm"}, Schedule: "@hourly"})
	want("true [cch tnm bfnm] map[] []@hourly")
	giveAndCancel(tasks.IndexRequest{DropMethods: []string{"bfnm"}, Params: tasks.Params{"epsilon": "0.25"}, Exclude: []string{harness.Key(0)}, Schedule: "@daily"})
	giveAndCancel(tasks.IndexRequest{Methods: []string{"no such"}, Schedule: "@weekly"})
	settings := fmt.Sprintf("true [cch tnm] map[tnm:map[epsilon:0.25]] [%s]@daily", harness.Key(0))
	want(settings)
	if polled, err := catalog.NewPoller(s.Resources.Store).All(t.Context()); err != nil || len(polled) != 1 || polled[0].Schedule != "@daily" {
		t.Errorf("the schedules see %+v, %v", polled, err)
	}

	s.AddWorker(t)
	if result := s.Index(t, "c", tasks.IndexRequest{}); result.Indexed != 1 || result.Excluded != 1 {
		t.Errorf("a later job gave %+v", result)
	}
	if _, err := harness.Try[tasks.IndexResult](t, s.Service, "c", tasks.IndexRequest{Source: t.TempDir(), DropMethods: []string{"tnm"}}); !errors.Is(err, tasks.ErrConflict) {
		t.Errorf("another source gave error %v", err)
	}
	want(settings)
	if _, err := harness.Try[tasks.IndexResult](t, s.Service, "d", tasks.IndexRequest{Source: s.folder + "-mistyped"}); err == nil {
		t.Error("a missing folder was indexed")
	}
	if names, err := collection.Names(t.Context(), s.Resources.Store); err != nil || len(names) != 1 {
		t.Errorf("the store has the collections %q, %v", names, err)
	}
}

func TestAMethodIsAddedOnlyByItsOwnJob(t *testing.T) {
	s := settle(t, 2)
	want := func(methods ...string) {
		t.Helper()
		if got := s.summary(); !slices.Equal(got.Methods, methods) || !slices.Equal(got.Searchable, methods) {
			t.Errorf("want %q, got %+v", methods, got)
		}
	}
	adding := tasks.IndexRequest{Methods: []string{"tnm"}}
	harness.Check(t, s.save(adding)) // and its job is cancelled
	want("cch")
	s.Index(t, "c", tasks.IndexRequest{})
	want("cch")

	s.Index(t, "c", adding)
	want("cch", "tnm")
	s.Index(t, "c", tasks.IndexRequest{Full: true})
	want("cch", "tnm")
	s.Index(t, "c", tasks.IndexRequest{DropMethods: []string{"tnm"}})
	want("cch")
}

func TestASchedulesNextRun(t *testing.T) {
	s := settle(t, 1)
	for _, bad := range []string{"@every -5m", "@every 0s", "TZ=UTC @every 1ms"} {
		if err := s.save(tasks.IndexRequest{Schedule: bad}); !errors.Is(err, problem.ErrInvalid) {
			t.Errorf("%q gave error %v", bad, err)
		}
	}
	harness.Check(t, s.save(tasks.IndexRequest{Schedule: "@every 100h"}))
	if wait := time.Until(s.summary().NextRun).Round(time.Hour); wait != 100*time.Hour {
		t.Errorf("the next run is in %v", wait)
	}
}

func TestPatternsBelongToTheCollection(t *testing.T) {
	s := settle(t, 0)
	for seed, key := range []string{"a.jpg", "raw/b.jpg", "raw/best/c.jpg", "#recycle/d.jpg"} {
		harness.Write(t, s.folder, key, harness.Picture(seed))
	}
	for _, step := range []struct {
		request          tasks.IndexRequest
		images, excluded int
	}{
		{tasks.IndexRequest{}, 3, 1},
		{tasks.IndexRequest{Exclude: []string{"raw/"}}, 1, 3},
		{tasks.IndexRequest{Keys: []string{"raw/b.jpg", "#recycle/d.jpg"}}, 1, 0},
		{tasks.IndexRequest{Include: []string{"raw/best/"}}, 2, 2},
		{tasks.IndexRequest{DropPatterns: []string{"raw/"}}, 3, 1},
		{tasks.IndexRequest{Include: []string{"#recycle"}}, 4, 0},
	} {
		result := s.Index(t, "c", step.request)
		if images := s.summary().Images; images != step.images || result.Excluded != step.excluded {
			t.Errorf("%+v left %d images, and excluded %d", step.request, images, result.Excluded)
		}
	}
}

func TestADamagedDefinitionKeepsItsSettings(t *testing.T) {
	s := settle(t, 1)
	s.Index(t, "c", tasks.IndexRequest{Exclude: []string{"private/"}, Schedule: "@daily"})
	before := s.summary()
	harness.Check(t, storage.WriteAll(t.Context(), s.Resources.Store, "collections/c.json", []byte("{")))
	s.Index(t, "c", tasks.IndexRequest{})
	if after := s.summary(); after.ETag != before.ETag {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestASourceChangesOnlyToWhereItsFilesAre(t *testing.T) {
	s := settle(t, 3)
	other := t.TempDir()
	harness.Write(t, other, harness.Key(0), harness.Picture(0))
	if err := s.save(tasks.IndexRequest{Source: other}); !errors.Is(err, problem.ErrConflict) || s.summary().Source != s.folder {
		t.Errorf("another source gave error %v", err)
	}
	moved := filepath.Join(t.TempDir(), "moved")
	harness.Check(t, os.Rename(s.folder, moved))
	if result := s.Index(t, "c", tasks.IndexRequest{Source: moved}); result.Indexed > 0 || !strings.HasSuffix(s.summary().Source, "moved") {
		t.Errorf("the move gave %+v", result)
	}
}
