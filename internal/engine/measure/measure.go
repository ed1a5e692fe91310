// Package measure connects the columns of an index with the methods that fill and read them.
package measure

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/models"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
)

// modelExpansion is roughly how many times its stored size a model takes once it is loaded.
const modelExpansion = 4

// NewColumn names the signatures that a method makes with these parameters and model.
func NewColumn(definition method.Definition, params method.Params, model *index.Model) index.Column {
	recipe := definition.Recipe(params)
	if model != nil {
		recipe += model.SHA256
	}
	id := definition.Name + "-" + document.Sum([]byte(recipe))[:16]
	return index.Column{ID: id, Method: definition.Name, Revision: definition.Revision, Params: params, Model: model}
}

// Methods names the methods that the generation can be searched with, its default first.
func Methods(m index.Manifest) []string {
	var names, imported []string
	for _, column := range m.Columns {
		switch {
		case column.Method == registry.Default:
			names = slices.Insert(names, 0, column.Method)
		case IsImported(column):
			imported = append(imported, column.Method)
		case IsMethod(column):
			names = append(names, column.Method)
		}
	}
	return append(names, imported...)
}

// Measure is a method made ready to sign and compare as a column's signatures were.
type Measure struct {
	method.Method
	Definition method.Definition
	Column     index.Column
}

// Scale is the size of the pictures that the method signs.
func (m Measure) Scale() picture.Scale { return m.Definition.Scale(m.Method) }

// Of builds the method of a column.
func Of(ctx context.Context, x index.Index, column index.Column) (Measure, error) {
	if IsImported(column) {
		return Imported(column, nil)
	}
	definition, params, err := registry.Resolve(column.Method, column.Params)
	if err != nil {
		return Measure{}, err
	}
	if column.Revision != definition.Revision {
		return Measure{}, problem.Conflict("collection %s has revision %d of %s, and this nearset has revision %d; run one version of nearset everywhere, and reindex",
			x.Collection(), column.Revision, column.Method, definition.Revision)
	}
	key := fmt.Sprint(column.ID, params)
	var bytes int64
	if column.Model != nil {
		bytes = modelExpansion * column.Model.Size
	}
	built, err := index.Cached(ctx, x, key, bytes, func() (method.Method, error) {
		if column.Model == nil {
			return definition.New(params, nil)
		}
		model, err := x.ReadData(ctx, column.Model.Ref)
		if err != nil {
			return nil, err
		}
		return definition.Build(params, model, models.Host{Library: x.Library})
	})
	return Measure{Method: built, Definition: definition, Column: column}, err
}

// Choose builds one of a generation's methods, or its default if name is empty,
// with the given parameters laid over those of the collection.
func Choose(ctx context.Context, x index.Index, m index.Manifest, name string, given map[string]string) (Measure, error) {
	if name == "" {
		name = Methods(m)[0]
	}
	if column, ok := m.Column(name); ok && IsImported(column) {
		return Imported(column, given)
	}
	settings, err := registry.Assign([]string{name}, given)
	if err != nil {
		return Measure{}, err
	}
	column, ok := m.Column(name)
	if !ok {
		return Measure{}, problem.Conflict("collection %s is indexed with %s only; add %s with `nearset index --name %s --methods %s`",
			x.Collection(), strings.Join(Methods(m), ", "), name, x.Collection(), name)
	}
	wanted := map[string]string{}
	maps.Copy(wanted, column.Params)
	maps.Copy(wanted, settings[name])
	definition, params, err := registry.Resolve(name, wanted)
	if err != nil {
		return Measure{}, err
	}
	for _, param := range definition.Params {
		if stored, ok := column.Params[param.Name]; ok && param.Indexed && params[param.Name] != stored {
			return Measure{}, problem.Conflict("collection %s is indexed with %s.%s=%s, which only a reindex can change", x.Collection(), name, param.Name, stored)
		}
	}
	column.Params = params
	return Of(ctx, x, column)
}
