// Package methodtest checks what every method promises.
package methodtest

import (
	"context"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
)

// Sample is a method.Sample held in memory. A nil picture is an empty slot.
type Sample struct {
	Pictures []*picture.Picture
	Classes  []string
}

// Len implements method.Sample.
func (s Sample) Len() int { return len(s.Pictures) }

// Labels implements method.Sample.
func (s Sample) Labels() []string { return s.Classes }

// Each implements method.Sample.
func (s Sample) Each(ctx context.Context, visit func(int, *picture.Picture)) error {
	// Backwards, so that a fit that relies on the order of visits shows it.
	for slot, pic := range slices.Backward(s.Pictures) {
		if pic != nil {
			visit(slot, pic)
		}
	}
	return ctx.Err()
}

// Scenes draws count pictures of the size that def wants.
func Scenes(def method.Definition, count int) []*picture.Picture {
	pictures := make([]*picture.Picture, count)
	for i := range pictures {
		pictures[i] = picture.FromImage(scene.Draw(uint64(i), 384, 256), def.Side)
	}
	return pictures
}

// Photo decodes an image file at the size that def wants.
func Photo(t testing.TB, def method.Definition, data []byte) *picture.Picture {
	t.Helper()
	file, err := picture.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	pic, err := file.Picture(def.Side)
	if err != nil {
		t.Fatal(err)
	}
	return pic
}

// Build fits def on sample, if it needs fitting, and returns the method.
func Build(t testing.TB, def method.Definition, given map[string]string, sample Sample) method.Method {
	t.Helper()
	return fit(t, def, given, sample).method
}

// fitted is a method with what it was made from.
type fitted struct {
	params method.Params
	model  []byte
	method method.Method
}

func fit(t testing.TB, def method.Definition, given map[string]string, sample Sample) (f fitted) {
	t.Helper()
	var err error
	if f.params, err = def.Resolve(given); err != nil {
		t.Fatal(err)
	}
	if def.Fit != nil {
		if f.model, err = def.Fit(t.Context(), sample, f.params); err != nil {
			t.Fatal(err)
		}
	}
	if f.method, err = def.New(f.params, f.model); err != nil {
		t.Fatal(err)
	}
	return f
}

// Sign returns one picture's stored signature. It panics if the method fails.
func Sign(m method.Method, pic *picture.Picture) []byte {
	stored, err := method.SignOne(context.Background(), m, pic)
	if err != nil {
		panic(err)
	}
	return stored
}

// signAll returns the pictures' signatures, stored and loaded. They are one batch.
func signAll(m method.Method, pictures []*picture.Picture) (stored [][]byte, loaded []method.Signature) {
	stored, err := m.Sign(context.Background(), pictures)
	if err != nil {
		panic(err)
	}
	for _, one := range stored {
		loaded = append(loaded, m.Load(one))
	}
	return stored, loaded
}
