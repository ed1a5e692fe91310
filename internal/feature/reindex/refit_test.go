package reindex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/tasks"
)

func writePictures(t *testing.T, folder string, from, to int) {
	for seed := from; seed < to; seed++ {
		harness.Write(t, folder, harness.Key(seed), harness.Picture(seed))
	}
}

func writeCopies(t *testing.T, folder, pattern string, count int, data []byte) {
	for i := range count {
		harness.Write(t, folder, fmt.Sprintf(pattern, i), data)
	}
}

func wantRefit(t *testing.T, s *harness.Service, after string, want bool) {
	t.Helper()
	if result := s.Index(t, "c", tasks.IndexRequest{AllowRemovals: true}); (len(result.Fitted) > 0) != want {
		t.Fatalf("after %s it fitted %v", after, result.Fitted)
	}
}

func TestOnlyDistinctImagesAgeAModel(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s, folder := harness.Start(t), harness.Pictures(t, 3)
	writeCopies(t, folder, "notes/%d.txt", 100, []byte("no image"))
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	writePictures(t, folder, 3, 30)
	wantRefit(t, s, "27 pictures beside 3 among text", true)

	writeCopies(t, folder, "more/%d.txt", 100, []byte("no image"))
	writeCopies(t, folder, "placeholders/%d.jpg", 60, harness.Picture(999))
	wantRefit(t, s, "text and placeholders", false)
	harness.Check(t, os.Rename(filepath.Join(folder, "placeholders"), filepath.Join(folder, "renamed")))
	wantRefit(t, s, "a rename", false)

	for seed := range 25 {
		harness.Write(t, folder, harness.Key(seed), harness.Picture(100+seed))
	}
	wantRefit(t, s, "most pictures were replaced", true)
	for seed := range 25 {
		harness.Check(t, os.Remove(filepath.Join(folder, harness.Key(seed))))
	}
	wantRefit(t, s, "most pictures were removed", true)
}

// pfg takes a sample of 512, which the placeholders fill.
func TestPlaceholdersDoNotShapeAModel(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s, folder := harness.Start(t), harness.Pictures(t, 60)
	const dot = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	writeCopies(t, folder, "placeholders/%d.gif", 1500, []byte(dot))
	if result := s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"pfg"}}); result.Indexed != 1560 || result.Generation != 2 {
		t.Fatalf("got %+v, want a second generation with a better sample", result)
	}
	harness.Check(t, os.RemoveAll(filepath.Join(folder, "placeholders")))
	writeCopies(t, folder, "placeholders/%d.gif", 1, []byte(dot))
	wantRefit(t, s, "the placeholders were removed", false)
	s.Index(t, "fresh", tasks.IndexRequest{Source: folder, Methods: []string{"pfg"}})
	wantSameRanking(t, s, "c", "fresh", "pfg")
}
