// Package thumbnail makes small JPEG copies of indexed images. They are always
// encoded afresh from the pixels, so nothing else in a file reaches a browser.
package thumbnail

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/store/index"
)

const quality = 85

// Maker keeps the most recently used thumbnails in memory. It is safe for concurrent use.
type Maker struct {
	resources *process.Resources
	made      *cache.Cache[[]byte]
}

// NewMaker returns a maker that reads and decodes within h's budget.
func NewMaker(resources *process.Resources) *Maker {
	return &Maker{resources, cache.New(resources.Budget.Caches().Part(8), func(file []byte) int64 { return int64(len(file)) })}
}

// Tag names a thumbnail by what it shows. Exact copies share it, whatever their keys.
func Tag(entry index.Entry, side int) string { return fmt.Sprintf("%x-%d", entry.Digest, side) }

// JPEG returns the image of an entry, upright, and reduced until no side is over side.
func (m *Maker) JPEG(ctx context.Context, snapshot *index.Snapshot, entry index.Entry, side int) ([]byte, error) {
	return m.made.Load(ctx, Tag(entry, side), func() (file []byte, err error) {
		err = m.resources.Original(ctx, snapshot, entry, func(ctx context.Context, original []byte) (err error) {
			file, err = m.reduce(ctx, entry, original, min(side, max(entry.Width, entry.Height)))
			return err
		})
		return file, err
	})
}

func (m *Maker) reduce(ctx context.Context, entry index.Entry, original []byte, side int) ([]byte, error) {
	image, err := m.resources.Loader.Decode(ctx, original, nil, []picture.Scale{picture.Longer(side)})
	if err != nil {
		return nil, fmt.Errorf("cannot show %q: %w", entry.Key, err)
	}
	// Under the old digest, the new picture would stand for every copy of the old one.
	if image.Digest != entry.Digest {
		return nil, problem.Conflict("%q has changed since it was indexed; reindex the collection", entry.Key)
	}
	return source.Isolate(ctx, m.resources.Loader, 0, func(context.Context) ([]byte, error) {
		var file bytes.Buffer
		err := jpeg.Encode(&file, image.Pictures[picture.Longer(side)].Image(), &jpeg.Options{Quality: quality})
		return bytes.Clone(file.Bytes()), err // without the buffer's spare room, which the cache would not weigh
	})
}
