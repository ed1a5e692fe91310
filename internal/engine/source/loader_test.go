package source

import (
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
	for reason, work := range map[string]func() (int, error){
		"internal error":    func() (int, error) { panic("a decoder's bug") },
		"still not decoded": func() (int, error) { <-t.Context().Done(); return 0, nil },
	} {
		if loader.patience = time.Minute; reason != "internal error" {
			loader.patience = time.Millisecond
		}
		_, err := Isolate(t.Context(), loader, loader.Budget.WorkBytes(), work)
		if unusable, ok := errors.AsType[*Unusable](err); !ok || !unusable.Passing || !strings.Contains(unusable.Reason, reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
	loader.patience = time.Minute
	if image, err := loader.Decode(t.Context(), scene.JPEG(1, 60, 40), nil, []picture.Scale{picture.Longer(30)}); err != nil || image.Pictures[picture.Longer(30)].Height != 20 {
		t.Fatalf("the next image gave %v, %v", image, err)
	}
}
