package duplicates_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

func TestAnEditBehindAMoveToAnotherDiskMakesNothingRemovable(t *testing.T) {
	padded := func(seed uint64) []byte {
		data := make([]byte, 200_000)
		copy(data, full(seed))
		return data
	}
	l := library{T: t, service: harness.Start(t), name: "c"}
	for _, seedOfB := range []uint64{1, 2} {
		l.folder = t.TempDir()
		l.write(files{"a.jpg": padded(1), "b.jpg": padded(seedOfB), "c.jpg": padded(1)})
		for _, key := range []string{"a.jpg", "b.jpg", "c.jpg"} {
			harness.Check(t, os.Chtimes(l.path(key), time.Time{}, time.Unix(1_700_000_000, 5e8)))
		}
		l.index()
	}
	result := l.want(byDefault, "a.jpg, c.jpg identical!")
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], `"b.jpg" was edited`) {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	if indexed := l.service.Index(t, "c", tasks.IndexRequest{}); indexed.Indexed != 1 {
		t.Errorf("the next job gave %+v", indexed)
	}
	if result = l.want(byDefault, "a.jpg, c.jpg identical!"); len(result.Warnings) != 0 {
		t.Errorf("the warnings are still %q", result.Warnings)
	}
}
