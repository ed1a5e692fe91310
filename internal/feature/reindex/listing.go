package reindex

import (
	"context"
	"iter"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/storage"
)

// rememberedObjects bounds the listing that a job keeps for its next pass.
const rememberedObjects = 200_000

// listing lists a source, only once if it is small.
type listing struct {
	source     source.Source
	remembered []source.Object
	complete   bool
}

// all yields every object. Only a pass that expects another to follow should remember.
func (l *listing) all(ctx context.Context, remember bool) iter.Seq2[source.Object, error] {
	return func(yield func(source.Object, error) bool) {
		if l.complete {
			for _, object := range l.remembered {
				if !yield(object, nil) {
					return
				}
			}
			return
		}
		var seen []source.Object
		for listed, err := range readAhead(ctx, l.source) {
			if !yield(source.Listed(listed), err) || err != nil {
				return
			}
			if remember = remember && len(seen) < rememberedObjects; remember {
				seen = append(seen, source.Listed(listed))
			}
		}
		if remember {
			l.remembered, l.complete = seen, true
		}
	}
}

// readAhead lists on another goroutine, so that the next page is fetched while this
// one is compared with the index.
func readAhead(ctx context.Context, images source.Source) iter.Seq2[storage.Object, error] {
	const pageSize, pagesAhead = 256, 16
	return func(yield func(storage.Object, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		pages := make(chan []storage.Object, pagesAhead)
		defer func() {
			cancel()
			for range pages { // lets the lister end
			}
		}()
		var failure error
		go func() {
			defer close(pages)
			var page []storage.Object
			for object, err := range images.List(ctx) {
				if failure = err; err != nil {
					return
				}
				if page = append(page, object); len(page) == pageSize {
					pages <- page
					page = make([]storage.Object, 0, pageSize)
				}
			}
			pages <- page
		}()
		for page := range pages {
			for _, object := range page {
				if !yield(object, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(storage.Object{}, failure)
		}
	}
}
