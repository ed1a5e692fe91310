package reindex

import (
	"context"
	"errors"

	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const readablePart runner.PartType[readableInput, bool] = "nearset:index:readable"

// readableBatch is about a second of requests.
const readableBatch = 2048

type readableInput struct {
	Source string   `json:"source"`
	Keys   []string `json:"keys"`
}

// checkReadable returns errUnread if the source refuses one of base's images. It asks for a
// byte of each, so that a refit which would have to be given up downloads nothing.
func (j *job) checkReadable(ctx context.Context, base index.Manifest) error {
	j.run.Begin("checking that the images can be read", 0)
	group, err := j.group(ctx)
	if err != nil {
		return err
	}
	var keys []string
	flush := func() error {
		input := readableInput{Source: j.collection.Source, Keys: keys}
		keys = nil
		return runner.Spawn(ctx, group, readablePart, input, func(readable bool) error {
			if !readable {
				return errUnread
			}
			return nil
		})
	}
	for entry, err := range j.entries(ctx, base.Layers) {
		if err != nil {
			return err
		}
		justRead := base.Job == j.run.ID && entry.ID.Generation() == base.Generation
		if entry.State != index.Image || justRead {
			continue
		}
		keys = append(keys, entry.Key)
		if len(keys) < readableBatch {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	if err := flush(); err != nil {
		return err
	}
	return group.Wait(ctx)
}

func (h handlers) readable(ctx context.Context, input readableInput) (bool, error) {
	images, err := h.Loader.Open(ctx, input.Source)
	if err != nil {
		return false, err
	}
	err = images.Each(ctx, len(input.Keys), func(ctx context.Context, i int) error {
		if images.Refuses(ctx, input.Keys[i]) {
			return errUnread
		}
		return nil
	})
	if errors.Is(err, errUnread) {
		return false, nil
	}
	return true, err
}
