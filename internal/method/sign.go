package method

import (
	"context"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// Scaler is a Method whose model decides the size of its pictures.
type Scaler interface {
	Method
	Scale() picture.Scale
}

// Scale returns the size of the pictures that m, which was built from d, signs.
func (d Definition) Scale(m Method) picture.Scale {
	if scaler, ok := m.(Scaler); ok {
		return scaler.Scale()
	}
	return picture.Longer(d.Side)
}

// SignOne signs a batch of one picture.
func SignOne(ctx context.Context, m Method, pic *picture.Picture) ([]byte, error) {
	signatures, err := m.Sign(ctx, []*picture.Picture{pic})
	if err != nil {
		return nil, err
	}
	return signatures[0], nil
}

// SignEach is Method.Sign for a method that signs one picture at a time, and cannot fail.
func SignEach(ctx context.Context, pictures []*picture.Picture, sign func(*picture.Picture) []byte) ([][]byte, error) {
	signatures := make([][]byte, len(pictures))
	for i, pic := range pictures {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		signatures[i] = sign(pic)
	}
	return signatures, nil
}
