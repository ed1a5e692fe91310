package source_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, name string) source.Source {
	return must(source.NewLoader(budget.New(2, 256<<20), storage.Location{Bucket: "elsewhere"}).Open(t.Context(), name))
}

func fill(t *testing.T, bucket storage.Bucket, keys ...string) {
	for _, key := range keys {
		if err := storage.WriteAll(t.Context(), bucket, key, []byte(key)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFolderLeavesOutWhatIsExcluded(t *testing.T) {
	testExclusion(t, must(storage.Open(must(storage.ParseLocation(t.TempDir())))))
}

func testExclusion(t *testing.T, bucket storage.Bucket) {
	kept := []string{"#1.jpg", "a.jpg", "aside-2/b.jpg", "x/(c).jpg"}
	excluded := []string{"#recycle/a.jpg", "raw/a.jpg", "aside/(1)/a.jpg", "aside/b.jpg", "x/deep/-a.jpg"}
	all := slices.Concat(kept, excluded, []string{"aside/" + source.TidyMarker, "x/deep/" + source.TidyMarker, ".DS_Store"})
	fill(t, bucket, all...)
	images := open(t, bucket.Location().String()).With(must(source.NewPatterns([]string{"raw/"}, nil)))

	var omitted source.Omitted
	var listed []string
	for object, err := range images.List(t.Context(), &omitted) {
		listed = append(listed, must(object, err).Key)
	}
	looked := slices.Sorted(maps.Keys(must(images.Look(t.Context(), all))))
	if !slices.Equal(listed, kept) || !slices.Equal(looked, kept) || omitted.Excluded != len(excluded) {
		t.Errorf("listed %q, found %q, and left out %+v", listed, looked, omitted)
	}
	for below, refused := range map[string]bool{"": false, "/x": false, "/aside": true, "/aside/(1)": true} {
		if err := open(t, bucket.Location().String()+below).CheckNotTidied(t.Context()); errors.Is(err, problem.ErrInvalid) != refused {
			t.Errorf("the source %q gave error %v", below, err)
		}
	}
}

func answer(status int, code string) testenv.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
}

func fetch(t *testing.T, images source.Source, key string) error {
	return images.Fetch(t.Context(), source.Object{Key: key}, func(context.Context, []byte, source.Object) error { return nil })
}

func TestInABucket(t *testing.T) {
	proxy := testenv.MinIO(t).Proxy(t)
	proxy.Setenv(t)
	testExclusion(t, proxy.Bucket(t, "photos/patterns"))

	faults := map[string]testenv.Fault{
		"InvalidRequest":        answer(400, "InvalidRequest"),
		"KMS.DisabledException": answer(400, "KMS.DisabledException"),
		"InvalidObjectState":    answer(403, "InvalidObjectState"),
		"InternalError":         answer(500, "InternalError"),
	}
	fill(t, proxy.Bucket(t, "photos/objects"), append(slices.Collect(maps.Keys(faults)), "sound", "unserved", "shaky")...)
	fill(t, proxy.Bucket(t, "photos/outage"), "a", "b")
	var shakes atomic.Int32
	proxy.Inject(func(r *http.Request) testenv.Fault {
		key := strings.TrimPrefix(r.URL.Path, "/photos/objects/")
		switch {
		case faults[key] != nil:
			return faults[key]
		case key == "unserved":
			return answer(404, "NoSuchKey")
		case strings.HasPrefix(key, "/photos/outage/"), key == "shaky" && shakes.Add(1) <= 35:
			return testenv.Unavailable
		}
		return testenv.Pass
	})
	images, down := open(t, "s3://photos/objects"), open(t, "s3://photos/outage")

	var waiting sync.WaitGroup // these wait out their retries side by side
	defer waiting.Wait()
	waiting.Go(func() {
		if err := fetch(t, down, "a"); err == nil || problem.Is(err) {
			t.Errorf("an outage gave %v", err)
		}
	})
	waiting.Go(func() {
		if err := fetch(t, images, "shaky"); err != nil {
			t.Errorf("an object that recovers gave %v", err)
		}
	})
	for code := range faults {
		unusable, ok := errors.AsType[*source.Unusable](fetch(t, images, code))
		if !ok || !unusable.Denied || !unusable.Passing || !strings.Contains(unusable.Reason, "cannot be read now") || !strings.Contains(unusable.Reason, code) {
			t.Errorf("%s gave %+v", code, unusable)
		}
	}
	for key, phrase := range map[string]string{"unserved": "listed", "gone": "vanished", "a/../b": `".."`} {
		if unusable, ok := errors.AsType[*source.Unusable](fetch(t, images, key)); !ok || !strings.Contains(unusable.Reason, phrase) {
			t.Errorf("%s gave %+v", key, unusable)
		}
	}
	found := must(images.Look(t.Context(), []string{"InvalidRequest", "sound", "gone"}))
	if len(found) != 2 || found["sound"].Version == "" {
		t.Errorf("found %+v", found)
	}
}
