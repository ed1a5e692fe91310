package registry

import (
	"context"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
)

// GenericModel fits a method on drawn pictures, for when there is no collection to
// learn from. It is nil for a method that needs no model.
func GenericModel(ctx context.Context, definition method.Definition, params method.Params) ([]byte, error) {
	if definition.Fit == nil {
		return nil, nil
	}
	return definition.Fit(ctx, drawnSample{definition.Side}, params)
}

type drawnSample struct{ side int }

func (drawnSample) Len() int         { return 48 }
func (drawnSample) Labels() []string { return nil }

func (s drawnSample) Each(ctx context.Context, visit func(slot int, pic *picture.Picture)) error {
	for slot := range s.Len() {
		visit(slot, picture.FromImage(scene.Draw(uint64(slot), s.side, s.side*2/3), s.side))
	}
	return ctx.Err()
}
