// Package audit finds the faults of a data set from what its index holds: bad
// pictures, outliers and wrong labels. It also clusters the images. docs/audit.md
// gives the rules.
package audit

import (
	"bufio"
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	csvFile = "findings.csv"

	// The coordinator holds about imageBytes for each image, besides its key.
	imageBytes = 400
	maxImages  = 2_000_000
)

type handlers struct {
	*process.Resources
	neighbours intermediate.Type[band, neighbour]
}

// Register adds the handlers of audits and their parts.
func Register(rt *runner.Runtime, resources *process.Resources) {
	h := &handlers{Resources: resources}
	h.neighbours = intermediate.Handle(rt, h.Store, "nearset:audit:neighbours", h.findNeighbours)
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.AuditRequest) (tasks.AuditResult, error) {
		return intermediate.Pinned(ctx, h.Indexes, run, "", func(snapshot, _ *index.Snapshot) (tasks.AuditResult, error) {
			return h.coordinate(ctx, run, snapshot, request)
		})
	})
}

// Check refuses a request that the collection, as it now is, rules out.
func Check(ctx context.Context, indexes *index.Library, collection string, request tasks.AuditRequest) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate()); err != nil {
		return err
	}
	manifest, err := indexes.Of(collection).Latest(ctx)
	if err != nil {
		return err
	}
	_, err = chooseMethod(ctx, indexes.Of(collection), manifest, request.Method)
	return err
}

// chooseMethod returns nil if no method is named and the collection has no vectors.
func chooseMethod(ctx context.Context, x index.Index, manifest index.Manifest, name string) (*measure.Measure, error) {
	if manifest.Images > maxImages {
		return nil, problem.Invalid("collection %s has %d images, and an audit takes at most %d; index its folders as collections of their own", x.Collection(), manifest.Images, maxImages)
	}
	if name != "" {
		m, err := measure.Choose(ctx, x, manifest, name, nil)
		if err != nil {
			return nil, err
		}
		_, err = m.Embedding()
		return &m, err
	}
	var chosen *measure.Measure
	for _, name := range measure.Methods(manifest) {
		m, err := measure.Choose(ctx, x, manifest, name, nil)
		switch {
		case err != nil:
			return nil, err
		case m.VectorLength() == 0:
		case m.Definition.Pretrained != nil:
			return &m, nil
		case chosen == nil:
			chosen = &m
		}
	}
	return chosen, nil
}

func (h *handlers) coordinate(ctx context.Context, run *runner.Run, snapshot *index.Snapshot, request tasks.AuditRequest) (result tasks.AuditResult, err error) {
	chosen, err := chooseMethod(ctx, snapshot.Index(), snapshot.Manifest, request.Method)
	if err != nil {
		return result, err
	}
	if request.Labels != nil {
		// Labels that fit no image are refused before the costly part.
		if _, err := readDataSet(ctx, snapshot, request.Labels); err != nil {
			return result, err
		}
	}
	var bands []band
	if chosen != nil {
		bands = bandsOf(run, snapshot, *chosen)
		if err := h.searchBands(ctx, run, bands); err != nil {
			return result, err
		}
	}

	run.Begin("judging", 0)
	err = h.Budget.Hold(ctx, int64(snapshot.Len())*imageBytes, func(ctx context.Context) error {
		result, err = h.judge(ctx, snapshot, chosen, bands, request)
		return err
	})
	if err != nil {
		return result, err
	}
	return result, intermediate.Publish(ctx, h.Store, run.ResultKey(csvFile), func(w *bufio.Writer) error {
		return writeCSV(w, result.Findings)
	})
}

func (h *handlers) judge(ctx context.Context, snapshot *index.Snapshot, chosen *measure.Measure, bands []band, request tasks.AuditRequest) (tasks.AuditResult, error) {
	d, err := readDataSet(ctx, snapshot, request.Labels)
	if err != nil {
		return tasks.AuditResult{}, err
	}
	r := newReport(snapshot, d)
	if err := r.addPictureFaults(ctx, snapshot); err != nil {
		return tasks.AuditResult{}, err
	}
	g, err := h.readGraph(ctx, snapshot.Len(), bands)
	if err != nil {
		return tasks.AuditResult{}, err
	}
	err = h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		if err := r.addConflicts(ctx, snapshot, g); err != nil {
			return err
		}
		if chosen == nil {
			r.warn("The collection has no vectors, so only its pictures' quality was judged; add the method fusion for outliers, wrong labels and clusters.")
			return nil
		}
		r.Method = chosen.Column.Method
		vectors, err := sampleVectors(ctx, snapshot, *chosen)
		if err != nil {
			return err
		}
		randomCosine, err := addCentrality(ctx, g, snapshot, chosen.Column, vectors.mean())
		if err != nil {
			return err
		}
		r.addOutliers(g, randomCosine, request.Outliers)
		r.addWrongLabels(g)
		r.adviseOnMethod(*chosen, g)
		return r.addClusters(ctx, snapshot, chosen.Column, vectors, request.Clusters)
	})
	slices.SortStableFunc(r.Findings, func(a, b tasks.Finding) int {
		byKind := cmp.Compare(slices.Index(tasks.FindingKinds, a.Kind), slices.Index(tasks.FindingKinds, b.Kind))
		return cmp.Or(byKind, cmp.Compare(b.Score, a.Score))
	})
	return r.AuditResult, err
}
