package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/storage"
)

// Loader opens sources and decodes images. It is safe for concurrent use.
type Loader struct {
	Budget *budget.Budget

	store   storage.Location
	buckets *cache.Cache[storage.Bucket]

	// sampled holds the images that a fit has decoded, which are about to be signed.
	sampled *cache.Cache[*Image]

	timeout time.Duration // for one image
}

// NewLoader returns a loader that never takes what is in store for an image.
func NewLoader(b *budget.Budget, store storage.Location) *Loader {
	return &Loader{
		Budget:  b,
		store:   store,
		buckets: cache.Counted[storage.Bucket](64),
		sampled: cache.New(b.Caches().Part(4), (*Image).size),
		timeout: 2 * time.Minute,
	}
}

// Open opens the source that a collection names.
func (l *Loader) Open(ctx context.Context, name string) (Source, error) {
	location, err := storage.ParseLocation(name)
	if err != nil {
		return Source{}, problem.Invalid("%w", err)
	}
	if location.String() != name {
		return Source{}, problem.Conflict("the source %s now leads to %s; if that is meant, index it by that name with --full", name, location)
	}
	if _, inside := location.Within(l.store); inside {
		return Source{}, problem.Invalid("the source %s is within the store; set NEARSET_STORE to another place, or to one below the source", name)
	}
	bucket, err := l.buckets.Load(ctx, name, func() (storage.Bucket, error) { return storage.Open(location) })
	if err != nil {
		return Source{}, problem.Invalid("the source: %w", err)
	}
	storePrefix, _ := l.store.Within(location)
	return Source{bucket: bucket, loader: l, storePrefix: storePrefix}, nil
}

// Image is a decoded file.
type Image struct {
	Width, Height int
	Digest        [16]byte // the first half of the file's SHA-256
	Facts         picture.Facts
	Pictures      map[picture.Scale]*picture.Picture
}

func (i *Image) size() (bytes int64) {
	for _, pic := range i.Pictures {
		bytes += 4 * int64(len(pic.R))
	}
	return bytes
}

// Unusable says why an object gives no image. It is the object's fault, or at
// least no reason to stop for.
type Unusable struct {
	Reason  string
	Passing bool // another attempt may go better
	Denied  bool // it is there, but cannot be read now
}

func (u *Unusable) Error() string { return u.Reason }

// Unwrap makes an unusable upload the caller's problem.
func (u *Unusable) Unwrap() error { return problem.Invalid("unusable") }

// Decode makes a file, or a region of it, into a picture for each of scales. Any
// fault in the file, or in its decoder, is an *Unusable.
func (l *Loader) Decode(ctx context.Context, data []byte, region *picture.Region, scales []picture.Scale) (*Image, error) {
	file, err := picture.Open(data)
	if err != nil {
		return nil, &Unusable{Reason: err.Error()}
	}
	part := *cmp.Or(region, &picture.Region{Width: 1, Height: 1})
	longest := 0
	for _, scale := range scales {
		longest = max(longest, file.LongerSide(part, scale))
	}
	memory := file.CropMemory(part, longest)
	if memory > l.Budget.WorkBytes() {
		return nil, &Unusable{Passing: true, Reason: fmt.Sprintf("decoding this %d×%d %s takes %s; give nearset twice that with --memory",
			file.Width, file.Height, file.Format, humanize.IBytes(uint64(memory)))}
	}
	return Isolate(ctx, l, memory, func(context.Context) (*Image, error) {
		defer file.Close()
		sum := sha256.Sum256(data)
		image := &Image{Width: file.Width, Height: file.Height, Digest: [16]byte(sum[:]), Pictures: map[picture.Scale]*picture.Picture{}}
		for _, scale := range scales {
			pic, err := file.Crop(part, file.LongerSide(part, scale))
			if err != nil {
				return nil, &Unusable{Reason: err.Error()}
			}
			image.Pictures[scale] = pic
		}
		image.Facts = file.Facts()
		return image, nil
	})
}

// Isolate runs work on one image within the budget, as Compute does. If it panics or
// hangs, that costs only the image, as an *Unusable, and its context is cancelled.
func Isolate[T any](ctx context.Context, l *Loader, memory int64, work func(ctx context.Context) (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	err = l.Budget.Compute(ctx, memory, func(ctx context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		ended := make(chan outcome, 1)
		go func() {
			var o outcome
			defer func() {
				if cause := recover(); cause != nil {
					slog.Error("an image caused a panic", "cause", cause, "stack", string(debug.Stack()))
					o.err = &Unusable{Passing: true, Reason: fmt.Sprintf("it caused an internal error: %v", cause)}
				}
				ended <- o
			}()
			o.result, o.err = work(ctx)
		}()
		select {
		case o := <-ended:
			result = o.result
			return o.err
		case <-time.After(l.timeout):
			return &Unusable{Passing: true, Reason: fmt.Sprintf("it was still not decoded after %s", l.timeout)}
		}
	})
	return result, err
}
