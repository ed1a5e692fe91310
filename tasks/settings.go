package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
)

// settings returns the request without what concerns only its own job.
func (r IndexRequest) settings() IndexRequest {
	r.Keys = nil
	r.Full = false
	r.AllowRemovals = false
	return r
}

// saveSettings adds a request's settings to a collection's pending changes. What is wrong
// with them, or with the collection, is for the job to report.
func (c *Client) saveSettings(ctx context.Context, job Job, settings IndexRequest) error {
	if reflect.DeepEqual(settings, IndexRequest{}) {
		return nil
	}
	x := c.indexes().Of(job.Collection)
	stored, err := collection.Load(ctx, c.store(), job.Collection)
	creates := errors.Is(err, ErrNotFound) && settings.Source != ""
	if err == nil || creates {
		err = x.CheckFormat(ctx)
	}
	if problem.Is(err) || err == nil && reflect.DeepEqual(settings, IndexRequest{Source: stored.Source}) {
		return nil
	}
	if err != nil {
		return err
	}
	return x.EditSettings(ctx, func(stored *collection.Collection) error {
		request, err := json.Marshal(settings)
		stored.Pending = append(stored.Pending, collection.Change{Given: job.Created, Request: request})
		return err
	})
}

// forgetLabels takes some keys out of a collection's labels, pending ones too.
func forgetLabels(ctx context.Context, x index.Index, keys []string) error {
	forget := func(labels *Labels) {
		if labels == nil {
			return
		}
		for _, key := range keys {
			delete(labels.ByKey, key)
		}
	}
	return x.EditSettings(ctx, func(stored *collection.Collection) (err error) {
		forget((*Labels)(stored.Labels))
		for i, change := range stored.Pending {
			var request IndexRequest
			if err := json.Unmarshal(change.Request, &request); err != nil {
				return err
			}
			forget(request.Labels)
			if stored.Pending[i].Request, err = json.Marshal(request); err != nil {
				return err
			}
		}
		return nil
	})
}
