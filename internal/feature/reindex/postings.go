package reindex

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const postingsPart runner.PartType[postingsInput, *index.Postings] = "nearset:index:postings"

// fewRows is the size of a segment whose postings are made sooner than a worker could be asked for them.
const fewRows = 256

type postingsInput struct {
	Collection string        `json:"collection"`
	Segment    index.Segment `json:"segment"`
}

// completePostings gives postings to the segments of the next generation that lack them, and reports whether any did.
func (j *job) completePostings(ctx context.Context, next *index.Manifest) (made bool, _ error) {
	group, err := j.group(ctx)
	if err != nil {
		return false, err
	}
	next.Layers = slices.Clone(next.Layers)
	for l, layer := range next.Layers {
		next.Layers[l] = slices.Clone(layer)
		for s, segment := range layer {
			if !segment.LacksPostings(measure.Fingerprints.ID) {
				continue
			}
			made = true
			err := j.makePostings(ctx, group, segment, func(postings *index.Postings) error {
				next.Layers[l][s].Postings = postings
				j.written = append(j.written, postings.Ref)
				return nil
			})
			if err != nil {
				return false, err
			}
		}
	}
	return made, group.Wait(ctx)
}

func (j *job) makePostings(ctx context.Context, group *runner.Group, segment index.Segment, done func(*index.Postings) error) error {
	if segment.Rows > fewRows {
		return runner.Spawn(ctx, group, postingsPart, postingsInput{j.collection.Name, segment}, done)
	}
	postings, err := copies.WritePostings(ctx, j.writer.Index, segment)
	if err != nil {
		return err
	}
	return done(postings)
}

func (h handlers) postings(ctx context.Context, input postingsInput) (postings *index.Postings, err error) {
	memory := 2 * input.Segment.Columns[measure.Fingerprints.ID].Size
	err = h.Budget.Compute(ctx, memory, func(ctx context.Context) error {
		postings, err = copies.WritePostings(ctx, h.Indexes.Of(input.Collection), input.Segment)
		return err
	})
	return postings, err
}
