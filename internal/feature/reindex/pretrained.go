package reindex

import (
	"context"
	"fmt"
	"path"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/models"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

// fetchModel returns the column of a pretrained method, whose weights it brings into the store.
func (j *job) fetchModel(ctx context.Context, definition method.Definition, params method.Params) (index.Column, error) {
	const megabyte = 1_000_000
	j.run.Begin("preparing "+definition.Name, 0)
	var current string
	var reported int64
	model, err := models.Host{Library: j.Indexes}.Fetch(ctx, definition, params, func(file string, done, total int64) {
		if total < megabyte {
			return
		}
		if file != current {
			current = file
			reported = 0
			j.run.Begin(fmt.Sprintf("downloading %s, in MB", path.Base(file)), total/megabyte)
		}
		j.run.Advance(done/megabyte - reported)
		reported = done / megabyte
	})
	if err != nil {
		return index.Column{}, fmt.Errorf("%w (or go without it: --drop-methods %s)", err, definition.Name)
	}
	ref, err := j.Indexes.Of(j.collection.Name).WriteData(ctx, model)
	return measure.NewColumn(definition, params, &index.Model{Ref: ref}), err
}
