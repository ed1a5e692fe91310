package reindex

import (
	"context"
	"iter"

	"github.com/nearset-search/nearset/internal/engine/source"
)

// rememberedObjects bounds the listing that a job keeps for its next pass.
const rememberedObjects = 200_000

// listing lists a source, only once if it is small.
type listing struct {
	source     source.Source
	remembered []source.Object
	complete   bool

	// omitted is what the latest pass left out, once it has ended.
	omitted source.Omitted
}

// unreadable reports whether a key lies in a subfolder that could not be listed.
func (l *listing) unreadable(key string) bool { return l.omitted.Hides(key) }

// excludes reports whether the collection's patterns leave a key out.
func (l *listing) excludes(key string) bool { return l.source.Excludes(key) }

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
		l.omitted = source.Omitted{}
		for listed, err := range readAhead(ctx, l.source, &l.omitted) {
			if !yield(listed, err) || err != nil {
				return
			}
			remember = remember && len(seen) < rememberedObjects
			if remember {
				seen = append(seen, listed)
			}
		}
		if remember {
			l.remembered = seen
			l.complete = true
		}
	}
}

// readAhead lists on another goroutine, so that the next page is fetched while this
// one is compared with the index.
func readAhead(ctx context.Context, images source.Source, omitted *source.Omitted) iter.Seq2[source.Object, error] {
	const pageSize, pagesAhead = 256, 16
	return func(yield func(source.Object, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		pages := make(chan []source.Object, pagesAhead)
		defer func() {
			cancel()
			for range pages { // lets the lister end
			}
		}()
		var failure error
		go func() {
			defer close(pages)
			var page []source.Object
			for object, err := range images.List(ctx, omitted) {
				if err != nil {
					failure = err
					return
				}
				page = append(page, object)
				if len(page) == pageSize {
					pages <- page
					page = make([]source.Object, 0, pageSize)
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
			yield(source.Object{}, failure)
		}
	}
}
