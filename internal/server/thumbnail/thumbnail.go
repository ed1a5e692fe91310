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

const (
	quality     = 85
	previewSide = 1200

	// A larger copy is for judging a file's own detail, to which it should add no noise.
	closeUpQuality = 95
)

// Maker keeps the most recently used thumbnails in memory. It is safe for concurrent use.
type Maker struct {
	resources *process.Resources
	made      *cache.Cache[[]byte]
}

// NewMaker returns a maker that reads and decodes within the budget of resources.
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
	return m.encode(ctx, image, side)
}

// Preview returns an upload as the methods see it.
func (m *Maker) Preview(ctx context.Context, upload []byte) ([]byte, error) {
	image, err := m.resources.Loader.Decode(ctx, upload, nil, []picture.Scale{picture.Longer(previewSide)})
	if err != nil {
		return nil, err
	}
	return m.encode(ctx, image, previewSide)
}

func (m *Maker) encode(ctx context.Context, image *source.Image, side int) ([]byte, error) {
	options := &jpeg.Options{Quality: quality}
	if side > previewSide {
		options.Quality = closeUpQuality
	}
	reduced := image.Pictures[picture.Longer(side)]
	const bytesPerPixel = 4
	return source.Isolate(ctx, m.resources.Loader, int64(bytesPerPixel*reduced.Width*reduced.Height), func(context.Context) ([]byte, error) {
		var file bytes.Buffer
		err := jpeg.Encode(&file, reduced.Image(), options)
		return bytes.Clone(file.Bytes()), err // without the buffer's spare room, which the cache would not weigh
	})
}
