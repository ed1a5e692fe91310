package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	mostCandidates = 16

	noRow = -1
)

// checker is one check of one generation.
type checker struct {
	*process.Resources
	snapshot *index.Snapshot
	passing  bitset.Set // nil if all rows pass
	own      int        // the row of the checked image, or noRow
}

// candidate is indexed files with the same bytes, whose picture can be laid over the checked one.
type candidate struct {
	entries []index.Entry
	fingerprint.Match
	evidence int

	look    copies.Look
	failure error // why there is no look
}

// A view is one of a picture's fingerprints: the one that indexing would store, which agrees
// best with a plain copy's, or a detailed one, which finds what is only a part of it.
type view struct {
	*fingerprint.Fingerprint
	reach fingerprint.Reach
	voted []fingerprint.Candidate // the images that its lookups led to
}

func (c *checker) isEligible(row int) bool {
	return row != c.own && (c.passing == nil || c.passing.Has(row))
}

// findCandidates returns the images that have the file's bytes, and the others that are worth a close look, the best first.
func (c *checker) findCandidates(ctx context.Context, data []byte) (identical []index.Entry, candidates []*candidate, _ error) {
	digest, views, err := c.describe(ctx, data)
	if err != nil {
		return nil, nil, err
	}
	alike, err := copies.NewSearch(c.snapshot, c.isEligible).RowsLike(ctx, digest)
	if err != nil {
		return nil, nil, err
	}
	identical, err = c.snapshot.EntriesAt(ctx, alike[:min(len(alike), mostMatches)])
	if err != nil {
		return nil, nil, err
	}
	identical = slices.DeleteFunc(identical, func(entry index.Entry) bool { return entry.Digest != digest })

	search := copies.NewSearch(c.snapshot, func(row int) bool {
		_, isIdentical := slices.BinarySearch(alike, row)
		return !isIdentical && c.isEligible(row)
	})
	err = c.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		for _, v := range views {
			search.Add(v.Fingerprint, v.reach)
		}
		voted, err := search.Candidates(ctx, mostCandidates, fingerprint.WeakEvidence)
		if err != nil {
			return err
		}
		for i := range views {
			views[i].voted = voted[i]
		}
		candidates, err = c.align(ctx, views, mostVoted(slices.Concat(voted...)))
		return err
	})
	if err != nil || len(candidates) == 0 {
		return identical, nil, err
	}
	decided, err := decision.Load(ctx, c.Indexes, c.snapshot.Collection())
	if err != nil {
		return nil, nil, err
	}
	return identical, slices.DeleteFunc(candidates, func(found *candidate) bool { return decided.Different(digest, found.entries[0].Digest) }), nil
}

func (c *checker) describe(ctx context.Context, data []byte) (index.Digest, []view, error) {
	small, large := picture.Longer(fingerprint.Side), picture.Longer(fingerprint.DetailedSide)
	image, err := c.Loader.Decode(ctx, data, nil, []picture.Scale{large, small})
	if err != nil {
		return index.Digest{}, nil, fmt.Errorf("cannot use the image: %w", err)
	}
	views, err := source.Isolate(ctx, c.Loader, 0, func(context.Context) ([]view, error) {
		stored, _ := fingerprint.Load(fingerprint.Make(image.Pictures[small])) // it reads whatever Make writes
		return []view{
			{Fingerprint: stored, reach: fingerprint.LongReach},
			{Fingerprint: fingerprint.Detailed(image.Pictures[large]), reach: fingerprint.UsualReach},
		}, nil
	})
	return image.Digest, views, err
}

// mostVoted returns the candidates with the most evidence, in order and once each.
func mostVoted(voted []fingerprint.Candidate) (best []fingerprint.Candidate) {
	slices.SortStableFunc(voted, func(a, b fingerprint.Candidate) int { return b.Evidence - a.Evidence })
	for _, candidate := range voted {
		if len(best) < mostCandidates && !includes(best, candidate.Image) {
			best = append(best, candidate)
		}
	}
	return best
}

func includes(candidates []fingerprint.Candidate, image uint32) bool {
	return slices.ContainsFunc(candidates, func(c fingerprint.Candidate) bool { return c.Image == image })
}

func (c *checker) align(ctx context.Context, views []view, voted []fingerprint.Candidate) (candidates []*candidate, _ error) {
	rows := make([]int, len(voted))
	for i, v := range voted {
		rows[i] = int(v.Image)
	}
	fingerprints, err := copies.Fingerprints(ctx, c.snapshot, rows)
	if err != nil {
		return nil, err
	}
	for i, indexed := range fingerprints {
		match, aligned := bestAlignment(views, voted[i].Image, indexed)
		if !aligned {
			continue
		}
		entry, err := c.snapshot.EntryAt(ctx, rows[i])
		if err != nil {
			return nil, err
		}
		if twin := slices.IndexFunc(candidates, func(other *candidate) bool { return other.entries[0].Digest == entry.Digest }); twin >= 0 {
			candidates[twin].entries = append(candidates[twin].entries, entry)
		} else {
			candidates = append(candidates, &candidate{entries: []index.Entry{entry}, Match: match, evidence: voted[i].Evidence})
		}
	}
	return candidates, nil
}

// bestAlignment tries the views that voted for an indexed picture.
func bestAlignment(views []view, image uint32, indexed *fingerprint.Fingerprint) (best fingerprint.Match, found bool) {
	if indexed == nil {
		return best, false
	}
	for _, v := range views {
		if !includes(v.voted, image) {
			continue
		}
		if match, aligned := fingerprint.Align(indexed, v.Fingerprint); aligned && match.Score > best.Score {
			best, found = match, true
		}
	}
	return best, found
}
