package reindex

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/store/index"
)

// censusSize distinct images are counted exactly, and more to within about 2%.
const censusSize = 4096

// census counts distinct images in little memory. It keeps those with the lowest digests,
// which are a fair sample of them however often each is repeated.
type census struct{ images []countedImage }

type countedImage struct {
	digest uint64
	id     index.ID // of its oldest copy
}

func takeCensus(entries iter.Seq2[stored, error]) (*census, error) {
	c := &census{}
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		if entry.State == index.Image {
			c.images = append(c.images, countedImage{digest: binary.BigEndian.Uint64(entry.Digest[:]), id: entry.ID})
		}
		if len(c.images) > 2*censusSize {
			c.trim()
		}
	}
	c.trim()
	return c, nil
}

func (c *census) trim() {
	slices.SortFunc(c.images, func(a, b countedImage) int { return cmp.Or(cmp.Compare(a.digest, b.digest), cmp.Compare(a.id, b.id)) })
	c.images = slices.CompactFunc(c.images, func(a, b countedImage) bool { return a.digest == b.digest })
	c.images = c.images[:min(len(c.images), censusSize)]
}

func (c *census) count() int { return c.countBelow(math.MaxUint64) }

// countBelow counts the images that were indexed before an ID was given out.
func (c *census) countBelow(id index.ID) int {
	count := 0.0
	for _, image := range c.images {
		if image.id < id {
			count++
		}
	}
	if len(c.images) == censusSize {
		count *= math.MaxUint64 / float64(c.images[censusSize-1].digest)
	}
	return int(count)
}
