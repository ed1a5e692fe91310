package measure

import (
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
)

// Embedding returns the method as one whose signatures are vectors, or says that they are not.
func (m Measure) Embedding() (method.Embedding, error) {
	embedding, ok := m.Method.(method.Embedding)
	if !ok {
		return nil, problem.Invalid("the signatures of %s are not vectors; use a method whose signatures are, such as %s", m.Column.Method, registry.Default)
	}
	return embedding, nil
}

// VectorLength is the bytes in each signature, or 0 if the signatures are not vectors.
func (m Measure) VectorLength() int {
	embedding, err := m.Embedding()
	if err != nil {
		return 0
	}
	return embedding.Dimensions()
}
