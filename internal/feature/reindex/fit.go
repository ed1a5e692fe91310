package reindex

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
)

const fitPart runner.PartType[fitInput, fitOutput] = "nearset:index:fit"

type fitInput struct {
	Collection string          `json:"collection"`
	Method     string          `json:"method"`
	Revision   int             `json:"revision"`
	Params     method.Params   `json:"params,omitempty"`
	Source     string          `json:"source"`
	Sample     []source.Object `json:"sample"`
	Labels     []string        `json:"labels,omitempty"`
}

type fitOutput struct {
	Model  index.Ref `json:"model"`
	Images int       `json:"images"` // the distinct ones in the sample
}

var errNoPictures = errors.New("the sample holds no image")

func (h handlers) fit(ctx context.Context, input fitInput) (fitOutput, error) {
	definition, params, err := registry.Resolve(input.Method, input.Params)
	if err != nil {
		return fitOutput{}, err
	}
	if definition.Revision != input.Revision {
		return fitOutput{}, problem.Conflict("the job has revision %d of %s, and a worker has revision %d; run one version of nearset everywhere",
			input.Revision, input.Method, definition.Revision)
	}
	images, err := h.Loader.Open(ctx, input.Source)
	if err != nil {
		return fitOutput{}, err
	}
	forgotten, err := h.Indexes.Of(input.Collection).Forgotten(ctx)
	if err != nil {
		return fitOutput{}, err
	}
	sample := &fetchedSample{input: input, images: images, forgotten: forgotten, loader: h.Loader, scale: picture.Longer(definition.Side)}
	model, err := definition.Fit(ctx, sample, params)
	if errors.Is(err, errNoPictures) {
		model, err = registry.GenericModel(ctx, definition, params)
	}
	if err != nil {
		return fitOutput{}, err
	}
	ref, err := h.Indexes.Of(input.Collection).WriteData(ctx, model)
	return fitOutput{Model: ref, Images: sample.distinct}, err
}

// fetchedSample is a method.Sample of a source. The slot of a copy of an earlier one is empty.
type fetchedSample struct {
	input  fitInput
	images source.Source
	loader *source.Loader
	scale  picture.Scale

	forgotten index.Forgotten // their slots are empty too

	distinct int // set by Each
}

func (s *fetchedSample) Len() int         { return len(s.input.Sample) }
func (s *fetchedSample) Labels() []string { return s.input.Labels }

func (s *fetchedSample) Each(ctx context.Context, visit func(slot int, pic *picture.Picture)) error {
	var visited atomic.Int64
	copies := newCopyFilter(s.Len())
	maps.Copy(copies.seen, s.forgotten)
	// With the built-in columns' pictures too, a sampled image need not be read again for signing.
	scales := []picture.Scale{s.scale}
	for _, builtin := range measure.Builtins {
		if builtin.Scale.Side > 0 && !slices.Contains(scales, builtin.Scale) {
			scales = append(scales, builtin.Scale)
		}
	}
	err := s.images.Each(ctx, s.Len(), func(ctx context.Context, slot int) error {
		image, err := s.images.Sample(ctx, s.input.Sample[slot], scales)
		if copies.isFirst(ctx, slot, image) {
			_, err = source.Isolate(ctx, s.loader, 0, func(context.Context) (struct{}, error) {
				visit(slot, image.Pictures[s.scale])
				visited.Add(1)
				return struct{}{}, nil
			})
		}
		if _, unusable := errors.AsType[*source.Unusable](err); unusable {
			return nil
		}
		return cmp.Or(err, ctx.Err())
	})
	s.distinct = int(visited.Load())
	if err == nil && s.distinct == 0 {
		return errNoPictures
	}
	return err
}

// copyFilter lets slots take turns, so that the same one of several copies is the first
// whichever is downloaded first.
type copyFilter struct {
	turns []chan struct{}
	seen  map[index.Digest]bool
}

func newCopyFilter(slots int) copyFilter {
	f := copyFilter{turns: make([]chan struct{}, slots+1), seen: map[index.Digest]bool{}}
	for slot := range f.turns {
		f.turns[slot] = make(chan struct{})
	}
	close(f.turns[0])
	return f
}

// isFirst waits for all earlier slots. Each must call it, with nil if it has no image.
func (f copyFilter) isFirst(ctx context.Context, slot int, image *source.Image) bool {
	select {
	case <-f.turns[slot]:
	case <-ctx.Done():
		return false
	}
	defer close(f.turns[slot+1])
	if image == nil || f.seen[image.Digest] {
		return false
	}
	f.seen[image.Digest] = true
	return true
}
