package index

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/nearset-search/nearset/storage"
)

// Range is some of a paged object's content.
type Range struct {
	Ref            Ref
	Offset, Length int64
}

func (r Range) firstPage() int64 { return r.Offset / pageSize }
func (r Range) endPage() int64   { return (r.Offset + r.Length + pageSize - 1) / pageSize }

// FetchRange returns one range, and caches nothing.
func (x Index) FetchRange(ctx context.Context, ref Ref, offset, length int64) ([]byte, error) {
	contents, err := x.FetchRanges(ctx, []Range{{ref, offset, length}})
	return contents[0], err
}

// FetchRanges returns each range in memory of its own, and caches nothing. It is quickest if
// those of an object are together and ascend.
func (x Index) FetchRanges(ctx context.Context, ranges []Range) ([][]byte, error) {
	return x.fetchRanges(ctx, ranges, func(Ref, int64, []byte) {})
}

// readRanges is FetchRanges through the cache of pages. The caller may not change the bytes.
func (x Index) readRanges(ctx context.Context, ranges []Range) ([][]byte, error) {
	contents := make([][]byte, len(ranges))
	var missing []Range
	var places []int
	for i, r := range ranges {
		var cached bool
		if contents[i], cached = x.cachedRange(r); !cached {
			missing = append(missing, r)
			places = append(places, i)
		}
	}
	fetched, err := x.fetchRanges(ctx, missing, func(ref Ref, number int64, page []byte) {
		x.pages.Put(ref.pageName(number), bytes.Clone(page))
	})
	for m, i := range places {
		contents[i] = fetched[m]
	}
	return contents, err
}

// fetchRanges also shows visit each page that it has checked.
func (x Index) fetchRanges(ctx context.Context, ranges []Range, visit func(ref Ref, number int64, page []byte)) ([][]byte, error) {
	contents := make([][]byte, len(ranges))
	stored, places := make([]storage.Range, 0, len(ranges)), make([]int, 0, len(ranges))
	var key string
	for i, r := range ranges {
		if i == 0 || r.Ref != ranges[i-1].Ref {
			key = x.key(dataFolder, r.Ref.SHA256)
		}
		if r.Offset < 0 || r.Length < 0 || r.Offset+r.Length > r.Ref.contentSize() {
			return contents, x.malformed(r.Ref, errMalformed)
		}
		if r.Length > 0 {
			from, to := r.firstPage()*storedPageSize, min(r.endPage()*storedPageSize, r.Ref.Size)
			stored = append(stored, storage.Range{Key: key, Offset: from, Length: to - from})
			places = append(places, i)
		}
	}
	return contents, storage.ReadRanges(ctx, x.store, stored, func(s int, pages []byte, err error) error {
		r := ranges[places[s]]
		if errors.Is(err, storage.ErrNotFound) {
			pages, err = x.readOrSpare(ctx, r.Ref, func(key string) ([]byte, error) {
				return storage.ReadRange(ctx, x.store, key, stored[s].Offset, stored[s].Length)
			})
		}
		if err == nil {
			contents[places[s]], err = r.copyOut(pages, visit)
		}
		if err != nil {
			return x.readFailure(ctx, r.Ref, err)
		}
		return nil
	})
}

// copyOut checks the stored pages that hold a range, and returns a copy of the range.
func (r Range) copyOut(stored []byte, visit func(ref Ref, number int64, page []byte)) ([]byte, error) {
	content := slices.Grow([]byte(nil), int(r.Length))
	sound := r.Ref.eachPage(r.firstPage(), stored, func(number int64, page []byte) {
		visit(r.Ref, number, page)
		content = append(content, r.partOf(number, page)...)
	})
	if !sound {
		return nil, errChecksum
	}
	return content, nil
}

// partOf returns what one of its pages has of the range.
func (r Range) partOf(number int64, page []byte) []byte {
	from := r.Offset - number*pageSize
	to := min(from+r.Length, int64(len(page)))
	return slices.Clip(page[min(max(from, 0), to):to])
}

func (x Index) cachedRange(r Range) (content []byte, ok bool) {
	if r.Offset < 0 || r.Length < 0 {
		return nil, false
	}
	for number := r.firstPage(); r.Length > 0 && number < r.endPage(); number++ {
		page, ok := x.pages.Get(r.Ref.pageName(number))
		if !ok {
			return nil, false
		}
		if content == nil {
			content = r.partOf(number, page)
		} else {
			content = append(content, r.partOf(number, page)...)
		}
	}
	return content, int64(len(content)) == r.Length
}
