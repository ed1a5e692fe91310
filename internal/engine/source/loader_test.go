package source

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/storage"
)

func TestAPanicOrAHangCostsOnlyItsImage(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	loader := NewLoader(budget.New(1, 128<<20), storage.Location{})
	for reason, work := range map[string]func(context.Context) (int, error){
		"internal error":    func(context.Context) (int, error) { panic("a decoder's bug") },
		"still not decoded": func(context.Context) (int, error) { <-t.Context().Done(); return 0, nil },
	} {
		loader.timeout = time.Minute
		if reason != "internal error" {
			loader.timeout = time.Millisecond
		}
		_, err := Isolate(t.Context(), loader, loader.Budget.WorkBytes(), work)
		if unusable, ok := errors.AsType[*Unusable](err); !ok || !unusable.Passing || !strings.Contains(unusable.Reason, reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
	loader.timeout = time.Minute
	if image, err := loader.Decode(t.Context(), scene.JPEG(1, 60, 40), nil, []picture.Scale{picture.Longer(30)}); err != nil || image.Pictures[picture.Longer(30)].Height != 20 {
		t.Fatalf("the next image gave %v, %v", image, err)
	}
}

func TestIsolatedWorkMayUseTheBudgetAgain(t *testing.T) {
	loader := NewLoader(budget.New(1, 128<<20), storage.Location{})
	loader.timeout = 10 * time.Second
	all := loader.Budget.WorkBytes()
	got, err := Isolate(t.Context(), loader, all, func(ctx context.Context) (int, error) {
		return Isolate(ctx, loader, all, func(context.Context) (int, error) { return 7, nil })
	})
	if got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}
