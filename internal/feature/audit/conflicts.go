package audit

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	sameFileScore    = 1
	samePictureScore = 0.75

	// copyTrials bounds the work for an image in a crowd of look-alikes.
	copyTrials = 3
)

// addConflicts finds the images that have a copy with another label. Identical files are
// found by digest, since there may be more of them than a row has neighbours.
func (r *report) addConflicts(ctx context.Context, snapshot *index.Snapshot, g graph) error {
	// For each content, the first labelled row, and the first with another label than that.
	witnesses := map[index.Digest][]int32{}
	for row, image := range r.images {
		known := witnesses[image.digest]
		if image.class != unlabelled && len(known) < 2 && len(r.disagreeing(row, known)) == len(known) {
			witnesses[image.digest] = append(known, int32(row))
		}
	}
	for row, image := range r.images {
		if identical := r.disagreeing(row, witnesses[image.digest]); len(identical) > 0 {
			r.addConflict(row, identical[0], sameFileScore)
			continue
		}
		candidates := r.disagreeing(row, g[row].maybeCopies)
		for _, other := range candidates[:min(len(candidates), copyTrials)] {
			same, err := showSamePicture(ctx, snapshot, row, int(other))
			if err != nil {
				return err
			}
			if same {
				r.addConflict(row, other, samePictureScore)
				break
			}
		}
	}
	return nil
}

// disagreeing returns those of others whose label is not a row's, if both have one.
func (r *report) disagreeing(row int, others []int32) []int32 {
	own := r.images[row].class
	return slices.DeleteFunc(slices.Clone(others), func(other int32) bool {
		class := r.images[other].class
		return own == unlabelled || class == unlabelled || class == own
	})
}

// showSamePicture asks the fingerprints, since look-alikes can have vectors as close as copies do.
func showSamePicture(ctx context.Context, snapshot *index.Snapshot, a, b int) (bool, error) {
	const leastScore = 0.7 // above that of most other shots of one scene
	prints, err := copies.Fingerprints(ctx, snapshot, []int{a, b})
	if err != nil || slices.Contains(prints, nil) {
		return false, err
	}
	match, aligned := fingerprint.Align(prints[0], prints[1])
	return aligned && match.Score >= leastScore && prints[0].HasKeypoints(), nil // two blanks are reported as such
}

func (r *report) addConflict(row int, other int32, score float64) {
	r.add(row, tasks.Finding{Kind: tasks.ConflictingLabels, CopyKey: r.keys[other], CopyLabel: r.label(int(other))}, score)
}
