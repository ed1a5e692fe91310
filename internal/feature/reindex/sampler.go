package reindex

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/base/labels"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// sampler keeps the objects whose keys have the smallest hashes, which is a random
// sample that does not depend on the order in which they are offered.
type sampler struct {
	size   int
	labels *tasks.Labels
	kept   []candidate
}

type candidate struct {
	rank   uint64
	object source.Object
	digest index.Digest // zero if the object has not been read
}

// Only the sample looks at names, so that sidecar files do not take its places.
var imageExtensions = strings.Fields(".jpg .jpeg .png .gif .webp .tif .tiff .bmp .avif .heic .heif")

func (s *sampler) offer(object source.Object, digest index.Digest) {
	if !utf8.ValidString(object.Key) {
		return
	}
	rank := xxhash.Sum64String(object.Key) >> 2
	if s.labels != nil && s.labels.Of(object.Key) == "" {
		rank |= 1 << 62
	}
	if !slices.Contains(imageExtensions, strings.ToLower(path.Ext(object.Key))) {
		rank |= 1 << 63
	}
	s.kept = append(s.kept, candidate{rank: rank, object: object, digest: digest})
	if len(s.kept) > 2*s.size {
		s.trim()
	}
}

func (s *sampler) trim() {
	slices.SortFunc(s.kept, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	seen := map[index.Digest]bool{}
	s.kept = slices.DeleteFunc(s.kept, func(c candidate) bool {
		isCopy := seen[c.digest]
		seen[c.digest] = c.digest != index.Digest{}
		return isCopy
	})
	s.kept = s.kept[:min(len(s.kept), s.size)]
}

// sample returns the objects in random order, and their labels if there are any.
func (s *sampler) sample() (objects []source.Object, classes []string) {
	s.trim()
	for _, c := range s.kept {
		objects = append(objects, c.object)
		if s.labels != nil {
			classes = append(classes, s.labels.Of(c.object.Key))
		}
	}
	labels.Unify(classes)
	return objects, classes
}

// offerListed offers every object of the source, before any has been read.
func (j *job) offerListed(ctx context.Context, samplers []*sampler) error {
	j.run.Begin("listing", 0)
	objects := int64(0)
	for object, err := range j.listing.all(ctx, true) {
		if err != nil {
			return err
		}
		for _, s := range samplers {
			s.offer(object, index.Digest{})
		}
		objects++
		j.run.Expect(objects)
	}
	return nil
}

// offerIndexed offers the images of a generation that is up to date.
func (j *job) offerIndexed(ctx context.Context, base index.Manifest, samplers []*sampler) error {
	for entry, err := range j.entries(ctx, base.Layers) {
		if err != nil {
			return err
		}
		if entry.State != index.Image {
			continue
		}
		for _, s := range samplers {
			s.offer(source.Object{Key: entry.Key, Size: entry.Size, Version: entry.Version}, entry.Digest)
		}
	}
	return nil
}
