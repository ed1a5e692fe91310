package tidy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Apply journals a plan and then makes its moves. The report is true even with an error.
func (t *Tidier) Apply(ctx context.Context, plan Plan) (Report, error) {
	counted := tally{report: Report{Skipped: slices.Clone(plan.Skipped)}}
	if len(plan.moves) == 0 {
		return counted.sorted(), nil
	}
	j := journal{Collection: t.collection, Source: t.from.Location().String()}
	byStem := map[string][]*move{} // those that may share a sidecar go one after another
	for _, m := range plan.moves {
		j.Images = append(j.Images, m.image.item)
		for _, s := range m.sidecars {
			j.Sidecars = append(j.Sidecars, s.item)
		}
		byStem[stem(m.image.Key)] = append(byStem[stem(m.image.Key)], m)
	}
	if err := prepare(ctx, t.place); err != nil {
		return counted.sorted(), err
	}
	if err := j.write(ctx, t.place); err != nil {
		return counted.sorted(), fmt.Errorf("write the journal: %w", err)
	}

	err := each(ctx, slices.Collect(maps.Values(byStem)), func(ctx context.Context, moves []*move) {
		for _, m := range moves {
			sidecars, err := t.apply(ctx, m)
			if err != nil {
				counted.skip(m.image.Key, err)
				continue
			}
			counted.image(m.image.item)
			for _, s := range sidecars {
				counted.sidecar(s.Key)
			}
		}
	})
	return counted.sorted(), err
}

// apply moves an image with its sidecars, which it returns, or else leaves them all.
func (t *Tidier) apply(ctx context.Context, m *move) (sidecars []item, _ error) {
	if err := m.keeper.verify(ctx, m.keeper.bucket, m.keeperName()); err != nil {
		return nil, err
	}
	if err := m.image.verify(ctx, t.from, "it"); err != nil {
		return nil, err
	}
	if err := twoFiles(ctx, t.from, m.image.Key, m.keeper.bucket, m.keeper.Key); err != nil {
		return nil, err
	}
	for _, s := range m.sidecars {
		if s.stillNeeded(ctx, t.from, m.image.Key) {
			continue
		}
		if err := s.verify(ctx, t.from, "its sidecar"); err != nil {
			return nil, err
		}
		sidecars = append(sidecars, s.item)
	}

	// The image goes last, so that a run which follows a kill still finds it, and finishes.
	files := append(slices.Clone(sidecars), m.image.item)
	for i, file := range files {
		if err := file.move(ctx, t.from, t.place); err != nil {
			return nil, t.putBack(ctx, files[:i], err)
		}
	}
	// Some second mounts cannot be recognised, until moving one file takes both away.
	if _, err := m.keeper.bucket.Stat(ctx, m.keeper.Key); err != nil {
		return nil, t.putBack(ctx, files, refusal(m.keeperName()+" was not there after the move, which was undone"))
	}
	return sidecars, nil
}

// putBack returns cause, unless the files cannot be put back.
func (t *Tidier) putBack(ctx context.Context, files []item, cause error) error {
	var failures error
	for _, file := range files {
		failures = errors.Join(failures, file.move(ctx, t.place, t.from))
	}
	if failures != nil {
		return fmt.Errorf("%s; putting it back failed (%s), so run --undo", cause.Error(), failures.Error())
	}
	return cause
}
