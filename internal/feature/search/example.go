package search

import (
	"context"
	"errors"
	"fmt"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const noRow = -1

// example is a tasks.Example, as each of a search's measures sees it.
type example struct {
	row    int // or noRow, if it is not an indexed image
	probes []Probe
}

// resolve signs an example with each measure, or finds its stored signatures.
// snapshot may be nil if the example has no key.
func resolve(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, given tasks.Example, measures ...measure.Measure) (e example, err error) {
	e.row = noRow
	if given.Key == "" {
		e.probes, err = sign(ctx, resources, given.Image, given.Region, measures)
		return e, err
	}
	if snapshot == nil {
		return e, problem.Invalid("a key needs a collection to be in")
	}
	if e.row, err = snapshot.Find(ctx, given.Key); err != nil {
		return e, err
	}
	if given.Region != nil {
		err = Original(ctx, resources, snapshot, e.row, func(data []byte) (err error) {
			e.probes, err = sign(ctx, resources, data, given.Region, measures)
			return err
		})
		return e, err
	}
	for _, chosen := range measures {
		probe, err := Ranker{Snapshot: snapshot, Measure: chosen}.Probe(ctx, e.row)
		if err != nil {
			return e, err
		}
		e.probes = append(e.probes, probe)
	}
	return e, nil
}

// Original fetches the file of an indexed image from the source.
func Original(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, row int, use func(data []byte) error) error {
	images, err := resources.Loader.Open(ctx, snapshot.Source)
	if err != nil {
		return err
	}
	entry := snapshot.Entry(row)
	fetched := false
	err = images.Fetch(ctx, source.Object{Key: entry.Key, Size: entry.Size}, func(data []byte, _ source.Object) error {
		fetched = true
		return use(data)
	})
	if unusable, ok := errors.AsType[*source.Unusable](err); ok && !fetched {
		return problem.NotFound("cannot read %q: %s; reindex the collection", entry.Key, unusable.Reason)
	}
	return err
}

func sign(ctx context.Context, resources *process.Resources, data []byte, region *tasks.Region, measures []measure.Measure) ([]Probe, error) {
	var scales []picture.Scale
	for _, chosen := range measures {
		scales = append(scales, chosen.Scale())
	}
	image, err := resources.Loader.Decode(ctx, data, (*picture.Region)(region), scales)
	if err != nil {
		return nil, fmt.Errorf("cannot use the image: %w", err)
	}
	return source.Isolate(ctx, resources.Loader, 0, func() (probes []Probe, _ error) {
		for _, chosen := range measures {
			signature, err := method.SignOne(ctx, chosen, image.Pictures[chosen.Scale()])
			if err != nil {
				return nil, err
			}
			probes = append(probes, Probe{Signature: signature, Digest: image.Digest})
		}
		return probes, nil
	})
}
