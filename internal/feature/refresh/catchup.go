package refresh

import (
	"context"
	"errors"

	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/storage"
)

// notifiedNote is in the store of a collection that has ever had an event.
const notifiedNote = "notified"

// known is the collections that catchUp has seen to.
func (r Refresher) known() queue.Table[bool] {
	return queue.Table[bool]{Queue: r.Queue, Key: "nearset:refresh:known"}
}

// catchUp has a collection listed if it gets events and this Redis does not know it: then
// Redis was emptied, perhaps of events that it had accepted.
func (r Refresher) catchUp(ctx context.Context, name string) error {
	if _, found, err := r.known().Get(ctx, name); found || err != nil {
		return err
	}
	notified, err := r.wasNotified(ctx, name)
	if err == nil && notified {
		err = r.want(ctx, name, []string{everything})
	}
	if err != nil {
		return err
	}
	return r.known().Put(ctx, name, true)
}

func (r Refresher) wasNotified(ctx context.Context, name string) (bool, error) {
	_, err := r.Resources.Store.Stat(ctx, r.Resources.Indexes.Of(name).NoteKey(notifiedNote))
	if errors.Is(err, storage.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// wantNotified adds the keys of events to a collection's next job, and notes that it gets them.
func (r Refresher) wantNotified(ctx context.Context, name string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	if err := r.catchUp(ctx, name); err != nil {
		return err
	}
	notified, err := r.wasNotified(ctx, name)
	if err == nil && !notified {
		err = storage.WriteAll(ctx, r.Resources.Store, r.Resources.Indexes.Of(name).NoteKey(notifiedNote), nil)
	}
	return errors.Join(err, r.want(ctx, name, keys))
}
