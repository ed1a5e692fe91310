package reindex_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

func TestAMoveMayBeSplitOverTwoJobs(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 0)
	for seed, key := range []string{"a.jpg", "b.jpg", "c.jpg", "d.jpg", "secret.jpg"} {
		harness.Write(t, folder, key, harness.Picture(seed))
	}
	harness.Write(t, folder, "d twin.jpg", harness.Picture(3))
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	given := giveAll(t, s)
	arrive := func(key string, seed int) {
		harness.Write(t, folder, key, harness.Picture(seed))
		s.Index(t, "c", tasks.IndexRequest{Keys: []string{key}})
	}
	leave := func(key string) {
		harness.Check(t, os.Remove(filepath.Join(folder, key)))
		s.Index(t, "c", tasks.IndexRequest{Keys: []string{key}})
	}
	wantValuesOf := func(old, key string) {
		t.Helper()
		if got, found := images(t, s)[key]; !found || got.attributes != given[old].attributes || got.vector != given[old].vector {
			t.Errorf("%s has %+v, want the values of %q", key, got, old)
		}
	}

	arrive("a2.jpg", 0)
	wantValuesOf("", "a2.jpg")
	leave("a.jpg")
	wantValuesOf("a.jpg", "a2.jpg")

	leave("b.jpg")
	harness.Check(t, s.Resources.Indexes.Of("c").Sweep(t.Context(), time.Now().Add(7*time.Hour)))
	arrive("b2.jpg", 1)
	wantValuesOf("b.jpg", "b2.jpg")
	arrive("b3.jpg", 1)
	wantValuesOf("", "b3.jpg")

	leave("c.jpg")
	arrive("c.jpg", 2)
	wantValuesOf("c.jpg", "c.jpg")

	leave("d.jpg")
	wantValuesOf("d twin.jpg", "d twin.jpg")

	leave("secret.jpg")
	_, err := s.Client.Forget(t.Context(), "c", "secret.jpg")
	harness.Check(t, err)
	for object, err := range s.Resources.Store.List(t.Context(), "", "") {
		harness.Check(t, err)
		if data, _ := os.ReadFile(filepath.Join(s.Store, object.Key)); bytes.Contains(data, []byte("secret")) {
			t.Errorf("%s holds a trace", object.Key)
		}
	}
}
