package measure

import (
	"context"

	"github.com/nearset-search/nearset/internal/engine/models"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Generic builds a method that belongs to no collection. Only a pretrained one needs
// library, whose store keeps its weights.
func Generic(ctx context.Context, library *index.Library, name string, given map[string]string) (Measure, error) {
	settings, err := registry.Assign([]string{name}, given)
	if err != nil {
		return Measure{}, err
	}
	definition, params, err := registry.Resolve(name, settings[name])
	if err != nil {
		return Measure{}, err
	}
	host := models.Host{Library: library}
	var model []byte
	if definition.Pretrained != nil {
		model, err = index.Cached(ctx, library.Of(""), "pretrained "+name+definition.Recipe(params), 0, func() ([]byte, error) {
			return host.Fetch(ctx, definition, params, func(string, int64, int64) {})
		})
	} else {
		model, err = registry.GenericModel(ctx, definition, params)
	}
	if err != nil {
		return Measure{}, err
	}
	built, err := definition.Build(params, model, host)
	return Measure{Method: built, Definition: definition}, err
}
