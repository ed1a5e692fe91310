package tidy

import (
	"context"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

const journalPrefix = source.TidyMarker + "-journal-"

// journal lists what one run is about to move. It is written first, in the place
// itself, and never changed: where each file now is says how far the run came.
type journal struct {
	Collection string `json:"collection"`
	Source     string `json:"source"`
	Images     []item `json:"images"`
	Sidecars   []item `json:"sidecars,omitempty"`

	key string
}

func (j journal) write(ctx context.Context, place storage.Bucket) error {
	return document.Write(ctx, place, journalPrefix+layout.NewJobID(time.Now())+".json", j)
}

// readJournals returns those of all collections, the newest first.
func readJournals(ctx context.Context, place storage.Bucket) (journals []journal, _ error) {
	for object, err := range place.List(ctx, journalPrefix, "") {
		if errors.Is(err, storage.ErrNoBucket) && place.Location().Bucket == "" {
			return nil, nil // the folder is yet to be made
		}
		if err != nil {
			return nil, err
		}
		j, err := document.Read[journal](ctx, place, object.Key)
		if damage, damaged := errors.AsType[*document.DamagedError](err); damaged {
			return nil, errors.New("the journal " + object.Key + " in " + place.Location().String() + " is damaged (" + damage.Cause +
				"); the files there keep their paths, so move them back by hand")
		}
		if err != nil {
			return nil, err
		}
		j.key = object.Key
		journals = append(journals, j)
	}
	return journals, nil
}
