package job

import (
	"context"
	"strings"

	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// Jobs are also listed by kind, so that finding a collection's newest of some kind does not
// mean reading the records of all the queries since.

// isListed is false for the kinds that are too many, and too quick, to be worth a second write.
func (k Kind) isListed() bool { return k != "" && k != "query" && k != "check" }

func kindKey(job Job) string { return layout.KindKey(string(job.Kind), job.ID, job.Collection) }

func (t *Tracker) listByKind(ctx context.Context, job Job) error {
	if !job.Kind.isListed() {
		return nil
	}
	return storage.WriteAll(ctx, t.store, kindKey(job), nil)
}

func (t *Tracker) unlistByKind(ctx context.Context, job Job) error {
	if !job.Kind.isListed() {
		return nil
	}
	return t.store.Delete(ctx, kindKey(job))
}

func (t *Tracker) kindListsComplete(ctx context.Context) bool {
	_, err := t.store.Stat(ctx, layout.KindsCompleteKey)
	return err == nil
}

// CompleteKindLists adds the jobs of format 1 to the lists, once for each store.
func (t *Tracker) CompleteKindLists(ctx context.Context) error {
	if t.kindListsComplete(ctx) {
		return nil
	}
	for page, err := range t.pages(ctx, t.allIDs, "", maxPage) {
		if err != nil {
			return err
		}
		for _, job := range page {
			if err := t.listByKind(ctx, job); err != nil {
				return err
			}
		}
	}
	return storage.WriteAll(ctx, t.store, layout.KindsCompleteKey, nil)
}

// idsOfKind lists the jobs of a filter's kind and collection.
func (t *Tracker) idsOfKind(filter Filter) idLister {
	prefix := layout.KindPrefix(string(filter.Kind))
	return func(ctx context.Context, after string, limit int) (ids []string, _ error) {
		for object, err := range t.store.List(ctx, prefix, prefix+after) {
			if err != nil {
				return nil, err
			}
			id, collection, _ := strings.Cut(object.Key[len(prefix):], ".")
			if id != after && (filter.Collection == "" || filter.Collection == collection) {
				ids = append(ids, id)
			}
			if len(ids) == limit {
				break
			}
		}
		return ids, nil
	}
}
