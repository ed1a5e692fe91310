package api

import (
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/tasks"
)

// allowModels refuses a model that is neither a method's own nor the operator's choice.
// A name would make workers download and run anything, and a folder read their files.
func (s *server) allowModels(params tasks.Params) error {
	for name, model := range params {
		if registry.NamesModel(name) && !s.AnySource && !registry.IsDefaultModel(model) && !slices.Contains(s.Models, model) {
			return problem.Forbidden("the model %q is not allowed; add it to NEARSET_MODELS where the API runs", model)
		}
	}
	return nil
}
