package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// fetches is how many objects one task has in hand. At 30 ms a request, that is
// 3,000 images a second, which a fit, being one task, can use.
const fetches = 96

// Fetch calls use with an object's bytes, and with the object as it now is. An
// object that is gone, unreadable or too large is an *Unusable; any other failure
// says nothing about the object.
func (s Source) Fetch(ctx context.Context, listed Object, use func(ctx context.Context, data []byte, now Object) error) error {
	if listed.Size > picture.MaxBytes {
		return tooLarge()
	}
	if listed.Size > s.loader.Budget.FileBytes() {
		return &Unusable{Passing: true, Reason: fmt.Sprintf("the file takes %s; give nearset four times that with --memory", humanize.IBytes(uint64(listed.Size)))}
	}
	return s.loader.Budget.Download(ctx, listed.Size, func(ctx context.Context) error {
		data, now, err := s.read(ctx, listed.Key)
		if err != nil {
			return err
		}
		now.Size = int64(len(data))
		return use(ctx, data, Listed(now))
	})
}

// Load fetches and decodes an object. scales says which pictures are wanted of the
// file, which is nil while it has not been fetched.
func (s Source) Load(ctx context.Context, listed Object, scales func(file []byte) []picture.Scale) (image *Image, now Object, err error) {
	if image, ok := s.sampledImage(listed, scales(nil)); ok {
		s.loader.sampled.Remove(s.sampleKey(listed))
		return image, listed, nil
	}
	now = listed
	err = s.Fetch(ctx, listed, func(ctx context.Context, data []byte, fetched Object) (err error) {
		now = fetched
		image, err = s.loader.Decode(ctx, data, nil, scales(data))
		return err
	})
	return image, now, err
}

// Sample is Load that leaves the image at hand for the next Sample or Load.
func (s Source) Sample(ctx context.Context, listed Object, scales []picture.Scale) (*Image, error) {
	image, now, err := s.Load(ctx, listed, func([]byte) []picture.Scale { return scales })
	if err == nil {
		s.loader.sampled.Put(s.sampleKey(now), image)
	}
	return image, err
}

func (s Source) sampledImage(listed Object, scales []picture.Scale) (*Image, bool) {
	image, ok := s.loader.sampled.Get(s.sampleKey(listed))
	return image, ok && !slices.ContainsFunc(scales, func(scale picture.Scale) bool { return image.Pictures[scale] == nil })
}

func (s Source) sampleKey(o Object) string {
	return s.bucket.Location().String() + "\x00" + o.Key + "\x00" + o.Version
}

// Each calls visit for count objects, with enough of them in hand that fetching
// overlaps computing. It stops at the first error.
func (s Source) Each(ctx context.Context, count int, visit func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(fetches, 2*s.loader.Budget.Threads()))
	for i := range count {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(ctx, i)
		})
	}
	return group.Wait()
}
