package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// load reads a collection, with the requested methods that have been built among its own.
func load(ctx context.Context, x index.Index) (collection.Collection, error) {
	c, err := collection.Load(ctx, x.Store(), x.Collection())
	if err != nil {
		return c, err
	}
	return adoptBuilt(ctx, x, c)
}

func adoptBuilt(ctx context.Context, x index.Index, c collection.Collection) (collection.Collection, error) {
	if len(c.Requested) == 0 {
		return c, nil
	}
	switch manifest, err := x.Latest(ctx); {
	case err == nil || errors.Is(err, index.ErrUnpublished):
		return adopt(c, measure.Methods(manifest)), nil
	case index.IsDamage(err): // better to build one unasked than to lose one
		return adopt(c, c.Requested), nil
	default:
		return c, err
	}
}

// adopt makes those of the methods that were requested the collection's own.
func adopt(c collection.Collection, methods []string) collection.Collection {
	waiting := without(c.Requested, methods...)
	c.Methods = slices.Concat(c.Methods, without(c.Requested, waiting...))
	c.Requested = waiting
	return c
}

// inForce leaves out what only waits for a job, and the record of changes.
func inForce(c collection.Collection) collection.Collection {
	c = c.Clone()
	maps.DeleteFunc(c.Params, func(method string, _ map[string]string) bool { return !slices.Contains(c.Methods, method) })
	c.Requested = nil
	c.Given = nil
	c.ScheduleSet = time.Time{}
	return c
}

// checksum is equal for collections that are stored alike.
func checksum(c collection.Collection) string {
	body, _ := json.Marshal(c) // it was read from JSON
	return document.Sum(body)
}

// etag changes with the settings that users see.
func etag(c collection.Collection) string { return `"` + checksum(inForce(c))[:20] + `"` }

// recall rebuilds a damaged definition from its copy, or else from the index. The result has
// no name, so that it differs from what is wanted and is saved.
func recall(ctx context.Context, x index.Index, damage error) (collection.Collection, error) {
	if c, err := document.Read[collection.Collection](ctx, x.Store(), x.SettingsCopyKey()); err == nil {
		c.Name = ""
		return adoptBuilt(ctx, x, c)
	} else if !index.IsDamage(err) && !errors.Is(err, storage.ErrNotFound) {
		return c, err
	}
	manifest, err := x.Latest(ctx)
	if err != nil {
		return collection.Collection{}, damage
	}
	c := collection.Collection{Source: manifest.Source, Methods: measure.Methods(manifest), Params: map[string]map[string]string{}}
	for _, column := range manifest.Columns {
		if len(column.Params) > 0 {
			c.Params[column.Method] = column.Params
		}
	}
	return c, nil
}
