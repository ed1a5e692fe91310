package search

import (
	"fmt"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// signVector turns a query's vector into a signature.
func signVector(vector tasks.Vector, m measure.Measure) ([][]byte, error) {
	encoder, ok := m.Method.(method.Encoder)
	if !ok {
		return nil, problem.Invalid("%s does not compare vectors; choose a method that does, or `nearset import` your own", m.Definition.Name)
	}
	signature, err := encoder.Encode(vector)
	if err != nil {
		return nil, fmt.Errorf("cannot search %s: %w", m.Definition.Name, err)
	}
	return [][]byte{signature}, nil
}

// importedLike names the first imported vectors that have the length of a query's, if any.
func importedLike(query tasks.Query, generation index.Manifest) string {
	for _, example := range query.Positives() {
		for _, column := range generation.Columns {
			if measure.IsImported(column) && measure.SpaceOf(column).Dimensions == len(example.Vector) {
				return column.Method
			}
		}
	}
	return ""
}
