//go:build unix

package document_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/nearset-search/nearset/internal/store/document"
)

func TestAFolderStoreIsPrivate(t *testing.T) {
	type modes = map[string]fs.FileMode
	for name, c := range map[string]struct{ before, after modes }{
		"new":          {modes{}, modes{".": 0o700, "jobs": 0o700, "jobs/a": 0o600}},
		"released":     {modes{".": 0o755, "indexes": 0o755}, modes{".": 0o700, "indexes": 0o700, "jobs/a": 0o600}},
		"in a home":    {modes{".": 0o755, "indexes": 0o755, "Music": 0o755}, modes{".": 0o755, "Music": 0o755, "indexes": 0o700, "jobs": 0o700}},
		"in /tmp":      {modes{".": 0o777 | fs.ModeSticky}, modes{".": 0o777, "jobs": 0o700}},
		"of one group": {modes{".": 0o750, "indexes": 0o750}, modes{".": 0o750, "indexes": 0o750}},
	} {
		folder := filepath.Join(t.TempDir(), "store")
		for path, mode := range c.before {
			path = filepath.Join(folder, path)
			if os.MkdirAll(path, 0o700) != nil || os.Chmod(path, mode) != nil {
				t.Fatal("cannot make", path)
			}
		}
		store, err := document.OpenStore(t.Context(), folder)
		if err == nil {
			err = document.Write(t.Context(), store, "jobs/a", 1)
		}
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range c.after {
			if info, err := os.Stat(filepath.Join(folder, path)); err != nil || info.Mode().Perm() != want {
				t.Errorf("%s: %s is %v, want mode %v; error %v", name, path, info, want, err)
			}
		}
	}
}
