package duplicates_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

func TestAnEditBehindAChmodMakesNothingRemovable(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs permission bits")
	}
	padded := func(seed uint64) []byte {
		data := make([]byte, 200_000)
		copy(data, full(seed))
		return data
	}
	l := collect(t, harness.Start(t), "c", files{"a.jpg": padded(1), "b.jpg": padded(1), "c.jpg": padded(1)})
	l.write(files{"b.jpg": padded(2)})
	for _, key := range []string{"b.jpg", "c.jpg"} {
		harness.Check(t, os.Chmod(l.path(key), 0o400))
	}
	l.index()
	result := l.want(byDefault, "a.jpg, c.jpg identical!")
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], `"b.jpg" was edited`) {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	if indexed := l.service.Index(t, "c", tasks.IndexRequest{Keys: []string{"b.jpg", "c.jpg"}}); indexed.Indexed != 1 {
		t.Errorf("a look at the keys gave %+v", indexed)
	}
	if result = l.want(byDefault, "a.jpg, c.jpg identical!"); len(result.Warnings) != 0 {
		t.Errorf("the warnings are still %q", result.Warnings)
	}
}
