package search

import (
	"context"
	"fmt"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// resolve signs an example with a measure, and with a second for the shortlist, or finds
// its stored signatures. snapshot may be nil if the example has no key.
func resolve(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, given tasks.Example, measures ...measure.Measure) (query rank.Query, err error) {
	var signatures [][]byte
	switch {
	case given.Text != "":
		signatures, err = signText(ctx, resources, given.Text, measures[0])
	case len(given.Vector) > 0:
		signatures, err = signVector(given.Vector, measures[0])
	case given.Key == "":
		signatures, query.Digest, err = sign(ctx, resources, given.Image, given.Region, measures)
	default:
		signatures, query, err = ofIndexedImage(ctx, resources, snapshot, given, measures)
	}
	if err != nil {
		return query, err
	}
	query.Signature = signatures[0]
	if len(signatures) > 1 {
		query.ShortlistSignature = signatures[1]
	}
	return query, nil
}

// ofIndexedImage returns an example's signatures, and a query that lacks only those.
func ofIndexedImage(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, given tasks.Example, measures []measure.Measure) (signatures [][]byte, query rank.Query, err error) {
	if snapshot == nil {
		return nil, query, problem.Invalid("a key needs a collection to be in")
	}
	row, entry, err := snapshot.FindEntry(ctx, given.Key)
	if err != nil {
		return nil, query, err
	}
	query = rank.Query{Digest: entry.Digest, Without: []int{row}}
	if given.Region != nil {
		err = resources.Original(ctx, snapshot, entry, func(ctx context.Context, data []byte) (err error) {
			signatures, _, err = sign(ctx, resources, data, given.Region, measures)
			return err
		})
		return signatures, query, err
	}
	for _, m := range measures {
		signature, err := snapshot.Signature(ctx, m.Column, row)
		if err != nil {
			return nil, query, err
		}
		if len(signature) == 0 {
			return nil, query, problem.NotFound("%q has no %s signature: none was imported for it, or its file could not be read", given.Key, m.Column.Method)
		}
		signatures = append(signatures, signature)
	}
	return signatures, query, nil
}

func sign(ctx context.Context, resources *process.Resources, data []byte, region *tasks.Region, measures []measure.Measure) (signatures [][]byte, digest index.Digest, err error) {
	var scales []picture.Scale
	for _, m := range measures {
		scales = append(scales, m.Scale())
	}
	image, err := resources.Loader.Decode(ctx, data, (*picture.Region)(region), scales)
	if err != nil {
		return nil, digest, fmt.Errorf("cannot use the image: %w", err)
	}
	signatures, err = source.Isolate(ctx, resources.Loader, 0, func(ctx context.Context) (signatures [][]byte, _ error) {
		for _, m := range measures {
			signature, err := method.SignOne(ctx, m, image.Pictures[m.Scale()])
			if err != nil {
				return nil, err
			}
			signatures = append(signatures, signature)
		}
		return signatures, nil
	})
	return signatures, image.Digest, err
}
