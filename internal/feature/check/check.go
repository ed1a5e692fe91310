// Package check answers whether a collection has a picture already. It finds the files with
// the same bytes, aligns the likeliest other images (candidates.go), and takes a close look at those.
package check

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	mostMatches = 20

	// Close looks are taken in rounds, the most voted for first, until the picture is seen.
	looksPerRound = 4
)

// Register adds the handler of check jobs.
func Register(rt *runner.Runtime, resources *process.Resources) {
	interactive := resources.Interactive()
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.CheckRequest) (tasks.CheckResult, error) {
		run.Begin("checking", 0)
		return Check(ctx, interactive, run.Collection, request)
	})
}

// Admit refuses a request that the collection, as it now is, rules out.
func Admit(ctx context.Context, indexes *index.Library, collection string, request tasks.CheckRequest) error {
	if err := validate(collection, request); err != nil {
		return err
	}
	manifest, err := indexes.Of(collection).Latest(ctx)
	return cmp.Or(err, copies.RequireFingerprints(collection, manifest))
}

func validate(collection string, request tasks.CheckRequest) error {
	return cmp.Or(tasks.CheckName(collection), request.Validate(), attribute.Check(request.Where))
}

// Check answers in this process, and stores nothing.
func Check(ctx context.Context, resources *process.Resources, collection string, request tasks.CheckRequest) (tasks.CheckResult, error) {
	if err := validate(collection, request); err != nil {
		return tasks.CheckResult{}, err
	}
	return index.Read(ctx, resources.Indexes.Of(collection), func(snapshot *index.Snapshot) (result tasks.CheckResult, err error) {
		if err := copies.RequireFingerprints(collection, snapshot.Manifest); err != nil {
			return result, err
		}
		c := &checker{Resources: resources, snapshot: snapshot, own: noRow}
		if c.passing, err = attribute.Filter(ctx, snapshot, request.Where); err != nil {
			return result, err
		}
		if request.Key == "" {
			return c.check(ctx, request.Image)
		}
		return c.checkKey(ctx, request.Key)
	})
}

func (c *checker) checkKey(ctx context.Context, key string) (result tasks.CheckResult, err error) {
	var entry index.Entry
	if c.own, entry, err = c.snapshot.FindEntry(ctx, key); err != nil {
		return result, err
	}
	err = c.Original(ctx, c.snapshot, entry, func(ctx context.Context, data []byte) (err error) {
		result, err = c.check(ctx, data)
		return err
	})
	return result, err
}

func (c *checker) check(ctx context.Context, data []byte) (tasks.CheckResult, error) {
	result := tasks.CheckResult{Matches: []tasks.CheckMatch{}, Generation: c.snapshot.Generation}
	identical, candidates, err := c.findCandidates(ctx, data)
	if err != nil {
		return result, err
	}
	for _, entry := range identical {
		result.Matches = append(result.Matches, matchOf(entry, tasks.RelationIdentical, 1, plane.Identity))
		result.Seen = true
	}
	for round := range slices.Chunk(candidates, looksPerRound) {
		// After a round of similar pictures, one with no more in common than a template is another of them.
		if !result.Seen && len(result.Matches) >= looksPerRound && round[0].evidence < fingerprint.StrongEvidence {
			break
		}
		group, ctx := errgroup.WithContext(ctx)
		for _, candidate := range round {
			group.Go(func() error { return c.lookAt(ctx, candidate, data) })
		}
		if err := group.Wait(); err != nil {
			return result, err
		}
		for _, candidate := range round {
			candidate.addTo(&result)
		}
		if result.Seen {
			break
		}
	}
	if !result.Seen && len(result.Unchecked) > 0 {
		first := result.Unchecked[0]
		return tasks.CheckResult{}, problem.Conflict("cannot tell whether the picture was seen: it resembles %q, which cannot be compared now (%s); try again, or reindex the collection", first.Key, first.Reason)
	}
	slices.SortStableFunc(result.Matches, closestFirst)
	result.Matches = result.Matches[:min(len(result.Matches), mostMatches)]
	return result, nil
}

func closestFirst(a, b tasks.CheckMatch) int {
	switch {
	case a.Relation == b.Relation:
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Key, b.Key))
	case a.Relation.Within(b.Relation):
		return -1
	default:
		return 1
	}
}

// lookAt compares the first of a candidate's files that can be read with the checked one.
func (c *checker) lookAt(ctx context.Context, found *candidate, checked []byte) error {
	for _, entry := range found.entries {
		file := copies.File{Source: c.snapshot.Source, Key: entry.Key, Bytes: entry.Size, Digest: entry.Digest}
		err := file.Fetch(ctx, c.Loader, func(ctx context.Context, indexed []byte) (err error) {
			found.look, err = copies.Compare(ctx, c.Loader, indexed, checked, &found.Placement)
			return err
		})
		if err == nil {
			found.failure = nil
			return nil
		}
		found.failure = cmp.Or(found.failure, err)
	}
	return ctx.Err()
}

func (found *candidate) addTo(result *tasks.CheckResult) {
	if found.failure != nil {
		result.Unchecked = append(result.Unchecked, tasks.UncheckedImage{Key: found.entries[0].Key, Reason: found.failure.Error()})
		return
	}
	relation, placement := found.look.Named(), found.Placement
	if relation == "" {
		return
	}
	if relation == tasks.RelationCopy {
		placement = plane.Identity
	}
	result.Seen = result.Seen || relation.Within(tasks.RelationEdited)
	for _, entry := range found.entries {
		match := matchOf(entry, relation, found.look.Score, placement)
		for _, difference := range found.look.Differences {
			match.Differences = append(match.Differences, string(difference))
		}
		result.Matches = append(result.Matches, match)
	}
}

// matchOf takes the placement of the indexed image in the checked one.
func matchOf(entry index.Entry, relation tasks.Relation, score float32, placement plane.Projection) tasks.CheckMatch {
	return tasks.CheckMatch{
		Key: entry.Key, Relation: relation, Score: score, Differences: []string{},
		InImage: cornersUnder(placement), InMatch: cornersUnder(placement.Inverse()),
	}
}

func cornersUnder(placement plane.Projection) (corners []tasks.Point) {
	for _, corner := range plane.Corners {
		corners = append(corners, tasks.Point(placement.At(corner)))
	}
	return corners
}
