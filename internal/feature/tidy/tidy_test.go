package tidy_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/tidy"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

type files = map[string][]byte

// site is a collection named c, and a place to move its files to.
type site struct {
	*testing.T
	*harness.Service
	source, place storage.Bucket
	result        tasks.DuplicatesResult
}

func bucketAt(t *testing.T, name string) storage.Bucket {
	location, err := storage.ParseLocation(name)
	harness.Check(t, err)
	bucket, err := storage.Open(location)
	harness.Check(t, err)
	return bucket
}

func newSite(t *testing.T, source, place string, contents files) *site {
	s := &site{T: t, Service: harness.Start(t), source: bucketAt(t, source), place: bucketAt(t, place)}
	s.put(s.source, contents)
	s.search()
	return s
}

func inFolders(t *testing.T, contents files) *site {
	return newSite(t, t.TempDir(), t.TempDir(), contents)
}

func (s *site) search() {
	s.Index(s, "c", tasks.IndexRequest{Source: s.source.Location().String(), Methods: []string{"cch"}})
	s.result = harness.Do[tasks.DuplicatesResult](s, s.Service, "c", tasks.DuplicatesRequest{})
}

// put writes in the order of keys, so that the first of identical files is also the oldest.
func (s *site) put(bucket storage.Bucket, contents files) {
	for _, key := range slices.Sorted(maps.Keys(contents)) {
		harness.Check(s, storage.WriteAll(s.Context(), bucket, key, contents[key]))
	}
}

func (s *site) contents(bucket storage.Bucket) files {
	contents := files{}
	for object, err := range bucket.List(s.Context(), "", "") {
		harness.Check(s, err)
		contents[object.Key], _, _ = storage.ReadAll(s.Context(), bucket, object.Key, 1<<20) // a link has none
	}
	return contents
}

// wantKeys leaves out the marker and the journals.
func (s *site) wantKeys(bucket storage.Bucket, want ...string) {
	s.Helper()
	got := slices.DeleteFunc(slices.Sorted(maps.Keys(s.contents(bucket))), func(key string) bool { return strings.Contains(key, ".nearset-tidy") })
	if !slices.Equal(got, want) {
		s.Errorf("%s has %q, want %q", bucket.Location(), got, want)
	}
}

func (s *site) plan() (*tidy.Tidier, tidy.Plan) {
	s.Helper()
	tidier, err := tidy.New(s.Context(), s.Resources.Indexes, "c", s.place.Location().String())
	harness.Check(s, err)
	plan, err := tidier.Plan(s.Context(), s.result)
	harness.Check(s, err)
	return tidier, plan
}

// apply calls meanwhile between planning and moving.
func (s *site) apply(meanwhile ...func()) tidy.Report {
	s.Helper()
	tidier, plan := s.plan()
	for _, change := range meanwhile {
		change()
	}
	report, err := tidier.Apply(s.Context(), plan)
	harness.Check(s, err)
	return report
}

func (s *site) undo() tidy.Report {
	s.Helper()
	report, err := tidy.Undo(s.Context(), "c", s.place.Location().String())
	harness.Check(s, err)
	return report
}

func (s *site) wantSkipped(report tidy.Report, want ...string) {
	s.Helper()
	var got []string
	for _, skip := range report.Skipped {
		got = append(got, skip.Key+": "+skip.Reason)
	}
	if !slices.Equal(got, want) {
		s.Errorf("skipped %q, want %q", got, want)
	}
}

var picture = harness.Picture

func TestMovesAsideAndBack(t *testing.T) {
	contents := files{
		"a.jpg": picture(1), "a.xmp": []byte("the keeper's"),
		"old/a +%ü.jpg": picture(1), "old/a +%ü.jpg.xmp": []byte("by name"), "old/a +%ü.XMP": []byte("by stem"),
		"raw/a.jpg": picture(1), "raw/a.cr3": []byte("not an image"), "raw/a.xmp": []byte("the raw file's too"),
		"two/a.jpeg": picture(1), "two/a.jpg": picture(1), "two/a.xmp": []byte("of both"),
	}
	run := func(t *testing.T, source string) {
		s := newSite(t, source, source+"/aside", contents)
		_, plan := s.plan()
		if !reflect.DeepEqual(s.contents(s.source), contents) {
			t.Fatal("planning has changed the source")
		}
		if report := s.apply(); !reflect.DeepEqual(report, plan.Report) {
			t.Errorf("planned %+v, but did %+v", plan.Report, report)
		}
		s.wantKeys(s.place, "old/a +%ü.XMP", "old/a +%ü.jpg", "old/a +%ü.jpg.xmp", "raw/a.jpg", "two/a.jpeg", "two/a.jpg", "two/a.xmp")
		if s.search(); s.result.Images != 1 {
			t.Errorf("%d images are indexed, so the place is too", s.result.Images)
		}
		if report := s.undo(); !reflect.DeepEqual(report, plan.Report) {
			t.Errorf("planned %+v, but undid %+v", plan.Report, report)
		}
		if !reflect.DeepEqual(s.contents(s.source), contents) {
			s.wantKeys(s.source)
		}
	}
	t.Run("folder", func(t *testing.T) { run(t, t.TempDir()) })
	t.Run("bucket", func(t *testing.T) {
		server := testenv.MinIO(t)
		server.Setenv(t)
		run(t, server.Bucket(t, "photos").Location().String())
	})
}

func TestChecksBothFilesJustBeforeMoving(t *testing.T) {
	contents := files{}
	for seed, name := range []string{"a", "b", "c", "d", "e", "f"} {
		contents[name] = picture(seed)
		contents[name+"2"] = picture(seed)
	}
	s := inFolders(t, contents)
	folder := s.source.Location().Path
	report := s.apply(func() {
		s.put(s.source, files{"a": picture(9), "b2": picture(9)})
		s.put(s.place, files{"e2": []byte("somebody's")})
		harness.Check(t, errors.Join(s.source.Delete(t.Context(), "c"), s.source.Delete(t.Context(), "d")))
		harness.Check(t, os.Link(filepath.Join(folder, "d2"), filepath.Join(folder, "d")))
	})
	s.wantSkipped(report, "a2: its keeper a has changed", "b2: it has changed", "c2: its keeper c is gone", "d2: it is the same file as d", "e2: another file has its name there")
	s.wantKeys(s.source, "a", "a2", "b", "b2", "c2", "d", "d2", "e", "e2", "f")
	s.undo()
	if left := s.contents(s.place); !reflect.DeepEqual(left["e2"], []byte("somebody's")) || left["f2"] != nil {
		t.Errorf("the place is left with %q", slices.Collect(maps.Keys(left)))
	}
}

func TestNeverOverwrites(t *testing.T) {
	s := inFolders(t, files{"a": picture(1), "b": picture(1), "c": picture(1), "c.xmp": []byte("notes"), "d": picture(1)})
	s.put(s.place, files{"b": picture(1), "c.xmp": []byte("other notes")})
	s.wantSkipped(s.apply(), "b: another file has its name there", "c: another file has its sidecar's name there")

	s.put(s.source, files{"d": picture(2)})
	s.wantSkipped(s.undo(), "d: another file has its name there")
	harness.Check(t, s.source.Delete(t.Context(), "d"))
	if report := s.undo(); !slices.Equal(report.Keys, []string{"d"}) {
		t.Errorf("the second undo did %+v", report)
	}
	s.wantKeys(s.place, "b", "c.xmp")
}

// A kill leaves the journal, and each file not yet moved, moved, moved without its
// image, or, between disks and in S3, in both places.
func TestSurvivesAKill(t *testing.T) {
	contents := files{"a": picture(1), "b": picture(1), "c": picture(1), "d": picture(1), "d.xmp": []byte("notes"), "e": picture(1)}
	for _, resume := range []bool{false, true} {
		s := inFolders(t, contents)
		tidier, plan := s.plan()
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if report, err := tidier.Apply(stopped, plan); err == nil || len(report.Keys) > 0 {
			t.Fatalf("a cancelled run did %+v", report)
		}
		s.apply()
		for _, key := range []string{"b", "d"} {
			harness.Check(t, storage.Move(t.Context(), s.place, key, s.source, key))
		}
		s.put(s.source, files{"e": picture(1)})

		if resume {
			s.wantSkipped(s.apply())
			s.wantKeys(s.source, "a")
		}
		s.wantSkipped(s.undo())
		if !reflect.DeepEqual(s.contents(s.source), contents) || len(s.contents(s.place)) > 0 {
			t.Errorf("resumed: %v; the source has %d files, and the place %d", resume, len(s.contents(s.source)), len(s.contents(s.place)))
		}
	}
}

func TestRefusesPlacesThatWouldHideImages(t *testing.T) {
	s := inFolders(t, files{"2023/a": picture(1), "2024/a": picture(1)})
	folder := s.source.Location().Path
	for _, place := range []string{folder, filepath.Dir(folder), folder + "/2023", s.Store + "/aside", "s3://photos/aside"} {
		if _, err := tidy.New(t.Context(), s.Resources.Indexes, "c", place); !errors.Is(err, tasks.ErrInvalid) {
			t.Errorf("%s: got %v", place, err)
		}
	}
}

func TestRefusesAResultOfTheFirstRelease(t *testing.T) {
	s := inFolders(t, files{"a": picture(1), "b": picture(1)})
	tidier, _ := s.plan()
	s.result.Match = ""
	if _, err := tidier.Plan(t.Context(), s.result); !errors.Is(err, tasks.ErrConflict) {
		t.Errorf("got %v", err)
	}
}
