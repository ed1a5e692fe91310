package storage

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Range is Length bytes of an object, from Offset.
type Range struct {
	Key            string
	Offset, Length int64
}

func (r Range) end() int64 { return r.Offset + r.Length }

// RangeFunc takes the bytes or the error of the i-th of some ranges. It may neither change the
// bytes nor keep them.
type RangeFunc func(i int, data []byte, err error) error

// ReadRanges reads many ranges at a far lower cost than ReadRange's, if those of an object are
// together and ascend. It calls use from several goroutines at once, and stops at its first error.
func ReadRanges(ctx context.Context, b Bucket, ranges []Range, use RangeFunc) error {
	if f, isFolder := b.(folder); isFolder {
		return f.readRanges(ctx, ranges, use)
	}
	const bytesWorthARequest, requests = 64 << 10, 192
	return inParallel(ctx, joinRanges(ranges, bytesWorthARequest), requests, func(ctx context.Context, read joinedRanges) error {
		data, err := ReadRange(ctx, b, read.Key, read.Offset, read.Length)
		return read.handOut(data, err, use)
	})
}

// joinedRanges is one read that covers consecutive ranges.
type joinedRanges struct {
	Range
	first int // the number of parts[0]
	parts []Range
}

// joinRanges makes one read of neighbours that lie no more than gap bytes apart.
func joinRanges(ranges []Range, gap int64) (reads []joinedRanges) {
	const mostBytes = 1 << 20
	for i, r := range ranges {
		if len(reads) > 0 {
			last := &reads[len(reads)-1]
			follows := r.Key == last.Key && r.Offset >= last.Offset && r.Offset <= last.end()+gap
			if follows && r.Length >= 0 && last.Length >= 0 && r.Length <= mostBytes-(r.Offset-last.Offset) {
				last.Length = max(last.end(), r.end()) - last.Offset
				last.parts = ranges[last.first : i+1]
				continue
			}
		}
		reads = append(reads, joinedRanges{Range: r, first: i, parts: ranges[i : i+1]})
	}
	return reads
}

func (j joinedRanges) handOut(data []byte, failure error, use RangeFunc) error {
	for i, part := range j.parts {
		var own []byte
		if failure == nil {
			own = data[part.Offset-j.Offset:][:part.Length]
		}
		if err := use(j.first+i, own, failure); err != nil {
			return err
		}
	}
	return nil
}

func inParallel[T any](ctx context.Context, items []T, limit int, do func(context.Context, T) error) error {
	if len(items) == 1 { // waking another thread costs more than reading a cached file
		return do(ctx, items[0])
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
