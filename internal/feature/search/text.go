package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/tasks"
)

// methodOf names the method of a query, or gives "" for the collection's default.
func methodOf(query tasks.Query) string {
	hasText := func(e tasks.Example) bool { return e.Text != "" }
	if slices.ContainsFunc(query.Positives(), hasText) || slices.ContainsFunc(query.Unlike, hasText) {
		return cmp.Or(query.Method, registry.ForText)
	}
	return query.Method
}

func signText(ctx context.Context, resources *process.Resources, text string, m measure.Measure) (signatures [][]byte, err error) {
	signer, ok := m.Method.(method.TextSigner)
	if !ok {
		return nil, problem.Invalid("%s cannot search by words; %s can", m.Definition.Name, registry.ForText)
	}
	err = resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		signature, err := signer.SignText(ctx, text)
		signatures = [][]byte{signature}
		return err
	})
	return signatures, err
}
