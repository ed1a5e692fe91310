package reindex

import (
	"context"

	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// completeLists has the workers make the inverted lists that the next generation lacks, if any.
func (j *job) completeLists(ctx context.Context, next *index.Manifest) (made bool, err error) {
	builder := inverted.Builder{Resources: j.Resources, Index: j.writer.Index, Start: func(ctx context.Context) (*runner.Group, error) {
		j.run.Begin("building inverted lists", 0)
		return j.group(ctx)
	}}
	made, err = builder.Complete(ctx, next)
	j.written = append(j.written, builder.Temporary...)
	return made, err
}
