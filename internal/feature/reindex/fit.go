package reindex

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
)

const fitPart runner.PartType[fitInput, index.Ref] = "nearset:index:fit"

type fitInput struct {
	Collection string          `json:"collection"`
	Method     string          `json:"method"`
	Revision   int             `json:"revision"`
	Params     method.Params   `json:"params,omitempty"`
	Source     string          `json:"source"`
	Sample     []source.Object `json:"sample"`
	Labels     []string        `json:"labels,omitempty"`
}

var errNoPictures = errors.New("the sample holds no image")

func (h handlers) fit(ctx context.Context, input fitInput) (index.Ref, error) {
	definition, params, err := registry.Resolve(input.Method, input.Params)
	if err != nil {
		return index.Ref{}, err
	}
	if definition.Revision != input.Revision {
		return index.Ref{}, problem.Conflict("the job has revision %d of %s, and a worker has revision %d; run one version of nearset everywhere",
			input.Revision, input.Method, definition.Revision)
	}
	images, err := h.Loader.Open(ctx, input.Source)
	if err != nil {
		return index.Ref{}, err
	}
	var model []byte
	if err = errNoPictures; len(input.Sample) > 0 {
		model, err = definition.Fit(ctx, fetchedSample{input, images, h.Loader, picture.Longer(definition.Side)}, params)
	}
	if errors.Is(err, errNoPictures) {
		model, err = registry.GenericModel(ctx, definition, params)
	}
	if err != nil {
		return index.Ref{}, err
	}
	return h.Indexes.Of(input.Collection).WriteData(ctx, model)
}

// fetchedSample is a method.Sample of a source.
type fetchedSample struct {
	input  fitInput
	images source.Source
	loader *source.Loader
	scale  picture.Scale
}

func (s fetchedSample) Len() int         { return len(s.input.Sample) }
func (s fetchedSample) Labels() []string { return s.input.Labels }

func (s fetchedSample) Each(ctx context.Context, visit func(slot int, pic *picture.Picture)) error {
	var visited atomic.Bool
	err := s.images.Each(ctx, s.Len(), func(ctx context.Context, slot int) error {
		image, err := s.images.Sample(ctx, s.input.Sample[slot], []picture.Scale{s.scale})
		if err == nil {
			_, err = source.Isolate(ctx, s.loader, 0, func() (struct{}, error) {
				visit(slot, image.Pictures[s.scale])
				visited.Store(true)
				return struct{}{}, nil
			})
		}
		if _, unusable := errors.AsType[*source.Unusable](err); unusable {
			return nil
		}
		return err
	})
	if err == nil && !visited.Load() {
		return errNoPictures
	}
	return err
}
