//go:build linux

package reindex_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/tasks"
)

func TestAnUnreadableSubfolderKeepsItsImages(t *testing.T) {
	if testenv.RanUnprivileged(t) {
		return
	}
	s := settle(t, 3)
	prefix := path.Dir(harness.Key(0)) + "/"
	locked := filepath.Join(s.folder, prefix)
	harness.Check(t, os.Chmod(locked, 0))
	t.Cleanup(func() { _ = os.Chmod(locked, 0o700) })
	harness.Check(t, os.Mkdir(filepath.Join(s.folder, "lost+found"), 0))

	for _, keys := range [][]string{nil, {harness.Key(0)}} {
		s.Index(t, "c", tasks.IndexRequest{Keys: keys})
		skips, err := s.Resources.Indexes.Of("c").Skips(t.Context(), "", 10)
		if err != nil || s.summary().Images != 3 || len(skips) != 1 || skips[0].Key != prefix || !strings.Contains(skips[0].Reason, "not permitted") {
			t.Errorf("with keys %q: %d images, skipped %+v, error %v", keys, s.summary().Images, skips, err)
		}
	}
	harness.Check(t, os.Chmod(locked, 0o700))
	if result := s.Index(t, "c", tasks.IndexRequest{}); result.Unchanged != 3 || result.Skipped != 0 || result.Excluded != 1 {
		t.Errorf("once it can be read: %+v", result)
	}
}

func TestAFileThatMayNoLongerBeReadStaysSearchable(t *testing.T) {
	if testenv.RanUnprivileged(t) {
		return
	}
	s := settle(t, 3)
	harness.Check(t, os.Chmod(filepath.Join(s.folder, harness.Key(1)), 0))
	for _, request := range []tasks.IndexRequest{{}, {Methods: []string{"tnm"}}, {Full: true}} {
		if result := s.Index(t, "c", request); result.Removed+result.Skipped > 0 || ranking(t, s.Service, "c", "cch")[0].Key != harness.Key(1) {
			t.Errorf("%+v gave %+v", request, result)
		}
	}
}
