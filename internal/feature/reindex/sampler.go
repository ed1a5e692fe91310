package reindex

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/tasks"
)

// sampler keeps the objects whose keys have the smallest hashes, which is a random
// sample that does not depend on the order of the listing.
type sampler struct {
	size   int
	labels *tasks.Labels
	drawn  []ticket
}

type ticket struct {
	number uint64
	object source.Object
}

// Only the sample looks at names, so that sidecar files do not take its places.
var imageExtensions = strings.Fields(".jpg .jpeg .png .gif .webp .tif .tiff .bmp .avif .heic .heif")

func (s *sampler) offer(object source.Object) {
	if !utf8.ValidString(object.Key) {
		return
	}
	number := xxhash.Sum64String(object.Key) >> 2
	if s.labels != nil && s.labels.Of(object.Key) == "" {
		number |= 1 << 62
	}
	if !slices.Contains(imageExtensions, strings.ToLower(path.Ext(object.Key))) {
		number |= 1 << 63
	}
	if s.drawn = append(s.drawn, ticket{number, object}); len(s.drawn) > 2*s.size {
		s.trim()
	}
}

func (s *sampler) trim() {
	slices.SortFunc(s.drawn, func(a, b ticket) int { return cmp.Compare(a.number, b.number) })
	s.drawn = s.drawn[:min(len(s.drawn), s.size)]
}

// sample returns the objects in random order, and their labels if there are any.
func (s *sampler) sample() (objects []source.Object, labels []string) {
	s.trim()
	for _, t := range s.drawn {
		objects = append(objects, t.object)
		if s.labels != nil {
			labels = append(labels, s.labels.Of(t.object.Key))
		}
	}
	return objects, labels
}
