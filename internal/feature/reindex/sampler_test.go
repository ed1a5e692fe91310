package reindex

import (
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

func TestASampleHasOneSpellingOfEachLabel(t *testing.T) {
	s := sampler{size: 10, labels: &tasks.Labels{Folders: true}}
	for _, key := range []string{"café/1.jpg", "café/2.jpg", "CAFÉ/3.jpg", "cafe\u0301/4.jpg"} {
		s.offer(source.Object{Key: key}, index.Digest{})
	}
	if _, got := s.sample(); !slices.Equal(got, slices.Repeat([]string{"café"}, 4)) {
		t.Errorf("got %q", got)
	}
}
