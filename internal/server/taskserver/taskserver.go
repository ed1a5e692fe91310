// Package taskserver is the work of a worker: it serves every feature's tasks from the
// queue, as package api serves their routes over HTTP.
package taskserver

import (
	"context"
	"log/slog"

	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/attach"
	"github.com/nearset-search/nearset/internal/feature/audit"
	"github.com/nearset-search/nearset/internal/feature/check"
	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/internal/feature/evaluation"
	"github.com/nearset-search/nearset/internal/feature/export"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/internal/feature/reindex"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/job/runner"
)

// Run works until ctx ends. It starts no job unasked, so a short command can use it.
func Run(ctx context.Context, q *queue.Queue, resources *process.Resources) error {
	rt := runner.NewRuntime(q, resources.Store, slog.Default())
	update := reindex.Register(rt, resources)
	inverted.Register(rt, resources)
	search.Register(rt, resources)
	check.Register(rt, resources)
	attach.Register(rt, resources)
	export.Register(rt, resources, duplicates.Register(rt, resources, update))
	audit.Register(rt, resources)
	evaluation.Register(rt, resources, matrix.Register(rt, resources))
	return rt.Serve(ctx, resources.Budget)
}
