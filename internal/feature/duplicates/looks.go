package duplicates

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const lookPart runner.PartType[[]filePair, []lookOutcome] = "nearset:duplicates:look"

// A part takes about a second: it ends at either of these.
const (
	looksPerPart  = 64
	pixelsPerPart = 48e6
)

// parallelLooks lets fetching overlap computing.
const parallelLooks = 8

type filePair struct {
	A         copies.File       `json:"a"`
	B         copies.File       `json:"b"`
	Placement *plane.Projection `json:"placement,omitempty"`
}

// lookOutcome is a look, or why there is none.
type lookOutcome struct {
	Look    copies.Look `json:"look"`
	Failure string      `json:"failure,omitempty"`
}

// looker has the workers take the close looks of one job, unless they are remembered.
type looker struct {
	run    *runner.Run
	memory copies.Memory

	placements map[index.Pair]*plane.Projection // of the aligned pairs, the lower digest first

	taken    int64
	failures int
	example  string // the least of the failures, whatever the order of the parts
}

func (l *looker) lookAt(ctx context.Context, pairs []contentPair) ([]copies.Look, error) {
	digests := make([]index.Pair, len(pairs))
	for i, p := range pairs {
		digests[i] = index.Pair{p.a.first().Digest, p.b.first().Digest}
	}
	known, err := l.memory.Recall(ctx, digests)
	if err != nil {
		return nil, err
	}
	var unknown [][2]*file
	for i, p := range pairs {
		a, b := p.a.readableFile(), p.b.readableFile()
		if _, remembered := known[digests[i]]; remembered {
			continue
		}
		if a.readable && b.readable {
			unknown = append(unknown, [2]*file{a, b})
		} else if a.readable {
			l.fail(b.Key + ": it cannot be read")
		} else {
			l.fail(a.Key + ": it cannot be read")
		}
	}
	fresh, err := l.spread(ctx, unknown)
	if err != nil {
		return nil, err
	}
	looks := make([]copies.Look, len(pairs))
	for i, pair := range digests {
		if look, remembered := known[pair]; remembered {
			looks[i] = look
		} else {
			looks[i] = fresh[pair]
		}
	}
	return looks, l.memory.Remember(ctx, fresh)
}

// readableFile returns a file that can be read, if there is one.
func (c *content) readableFile() *file {
	return c.files[max(slices.IndexFunc(c.files, func(f *file) bool { return f.readable }), 0)]
}

func (l *looker) fail(failure string) {
	if l.failures == 0 || failure < l.example {
		l.example = failure
	}
	l.failures++
}

func (l *looker) warnings() []string {
	if l.failures == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d of the likely pairs could not be compared, and are left out (%s)", l.failures, l.example)}
}

// spread returns the looks that the workers were able to take.
func (l *looker) spread(ctx context.Context, pairs [][2]*file) (map[index.Pair]copies.Look, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	group, err := l.run.Group(ctx, l.run.WorkPrefix()+"looks/")
	if err != nil {
		return nil, err
	}
	if l.taken == 0 {
		l.run.Begin("looking closely", 0)
	}
	l.taken += int64(len(pairs))
	l.run.Expect(l.taken)

	looks := map[index.Pair]copies.Look{}
	for _, batch := range l.batches(pairs) {
		err := runner.Spawn(ctx, group, lookPart, batch, func(outcomes []lookOutcome) error {
			for i, outcome := range outcomes {
				if outcome.Failure != "" {
					l.fail(outcome.Failure)
				} else {
					looks[index.Pair{batch[i].A.Digest, batch[i].B.Digest}] = outcome.Look
				}
			}
			l.run.Advance(int64(len(batch)))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return looks, group.Wait(ctx)
}

func (l *looker) batches(pairs [][2]*file) (all [][]filePair) {
	var batch []filePair
	var pixels int64
	for i, p := range pairs {
		placement := cmp.Or(l.placements[index.Pair{p[0].Digest, p[1].Digest}], l.placements[index.Pair{p[1].Digest, p[0].Digest}])
		batch = append(batch, filePair{p[0].toLookAt(), p[1].toLookAt(), placement})
		pixels += p[0].pixels() + p[1].pixels()
		if len(batch) == looksPerPart || pixels >= pixelsPerPart || i == len(pairs)-1 {
			all = append(all, batch)
			batch, pixels = nil, 0
		}
	}
	return all
}

// look is the work of one part.
func (h *handlers) look(ctx context.Context, pairs []filePair) ([]lookOutcome, error) {
	outcomes := make([]lookOutcome, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(parallelLooks, h.Budget.Threads()))
	for i, pair := range pairs {
		group.Go(func() error {
			look, err := copies.LookAt(ctx, h.Loader, pair.A, pair.B, pair.Placement)
			if copies.IsUnusable(err) {
				outcomes[i].Failure = err.Error()
				return nil
			}
			outcomes[i].Look = look
			return err
		})
	}
	return outcomes, group.Wait()
}
