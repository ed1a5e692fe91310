package reindex_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/tasks"
)

// The photos arrive class by class, so that the last model has never seen some classes.
func TestAGrownCollectionRanksAsOneIndexedAtOnce(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	set := testenv.Data(t, "corel5k")
	photos, _ := filepath.Glob(filepath.Join(set, "*", "*"))
	s, folder := harness.Start(t), t.TempDir()
	for count, next := 0, 10; count < len(photos); next += max(10, next/5) {
		for ; count < min(next, len(photos)); count++ {
			data, err := os.ReadFile(photos[count])
			harness.Check(t, err)
			harness.Write(t, folder, photos[count][len(set):], data)
		}
		s.Index(t, "grown", tasks.IndexRequest{Source: folder})
	}
	s.Index(t, "whole", tasks.IndexRequest{Source: folder})
	precision := func(collection string) float64 {
		return harness.Do[tasks.EvaluationResult](t, s, collection, tasks.EvaluationRequest{}).PrecisionAt20
	}
	grown, whole := precision("grown"), precision("whole")
	if t.Logf("precision at 20: %.3f grown, %.3f at once", grown, whole); whole < 0.40 || grown < whole-0.02 {
		t.Fail()
	}
}
