package index

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/document"
)

// Sketches is the column that duplicates are found with. Every index has it, and
// it cannot be searched.
var Sketches = NewColumn(method.Definition{Name: "sketch", Revision: sketch.Revision}, nil, nil)

// Column is one kind of signature. Equal IDs mean equal signatures.
type Column struct {
	ID       string        `json:"id"`
	Method   string        `json:"method"`
	Revision int           `json:"revision"`
	Params   method.Params `json:"params,omitempty"`
	Model    *Model        `json:"model,omitempty"`
}

// Model is what a method has learnt from the collection.
type Model struct {
	Ref
	Labels   string `json:"labels,omitempty"` // the checksum of the labels it was fitted with
	FittedOn int    `json:"fitted_on"`        // the objects in the source at that time
	Added    int    `json:"added,omitempty"`  // the keys that have been added since
}

// NewColumn names the signatures that a method makes with these parameters and model.
func NewColumn(definition method.Definition, params method.Params, model *Model) Column {
	recipe := fmt.Sprintln(definition.Revision)
	for _, param := range definition.Params {
		if param.Indexed {
			recipe += fmt.Sprintln(param.Name, params[param.Name])
		}
	}
	if model != nil {
		recipe += model.SHA256
	}
	id := definition.Name + "-" + document.Sum([]byte(recipe))[:16]
	return Column{ID: id, Method: definition.Name, Revision: definition.Revision, Params: params, Model: model}
}

// Equal reports whether two columns would be stored alike.
func (c Column) Equal(other Column) bool {
	return c.ID == other.ID && maps.Equal(c.Params, other.Params) && (c.Model == nil || *c.Model == *other.Model)
}

// IDs returns the ID of each column.
func IDs(columns []Column) []string {
	ids := make([]string, len(columns))
	for i, column := range columns {
		ids[i] = column.ID
	}
	return ids
}

// Keeping returns the generation without any column but those that it has of ids.
func (m Manifest) Keeping(ids []string) Manifest {
	m.Columns = slices.DeleteFunc(slices.Clone(m.Columns), func(c Column) bool { return !slices.Contains(ids, c.ID) })
	kept, layers := IDs(m.Columns), m.Layers
	m.Layers = nil
	for _, layer := range layers {
		layer = slices.Clone(layer)
		for i := range layer {
			layer[i].Columns = maps.Clone(layer[i].Columns)
			maps.DeleteFunc(layer[i].Columns, func(id string, _ Ref) bool { return !slices.Contains(kept, id) })
		}
		m.Layers = append(m.Layers, layer)
	}
	return m
}

// Column finds the column of a method.
func (m Manifest) Column(methodName string) (Column, bool) {
	at := slices.IndexFunc(m.Columns, func(c Column) bool { return c.Method == methodName })
	if at < 0 {
		return Column{}, false
	}
	return m.Columns[at], true
}

// Methods names the methods that the generation can be searched with, its default first.
func (m Manifest) Methods() []string {
	var names []string
	for _, column := range m.Columns {
		if column.Method == registry.Default {
			names = slices.Insert(names, 0, column.Method)
		} else if column.Method != Sketches.Method {
			names = append(names, column.Method)
		}
	}
	return names
}

// Measure is a method made ready to sign and compare as a column's signatures were.
type Measure struct {
	method.Method
	Definition method.Definition
	Column     Column
}

// Scale is the size of the pictures that the method signs.
func (m Measure) Scale() picture.Scale { return m.Definition.Scale(m.Method) }

// Measure builds the method of a column.
func (x Index) Measure(ctx context.Context, column Column) (Measure, error) {
	definition, params, err := registry.Resolve(column.Method, column.Params)
	if err != nil {
		return Measure{}, err
	}
	if column.Revision != definition.Revision {
		return Measure{}, problem.Conflict("collection %s has revision %d of %s, and this nearset has revision %d; run one version of nearset everywhere, and reindex",
			x.collection, column.Revision, column.Method, definition.Revision)
	}
	built, err := x.methods.Load(ctx, fmt.Sprint(column.ID, params), func() (method.Method, error) {
		if column.Model == nil {
			return definition.New(params, nil)
		}
		model, err := x.readData(ctx, column.Model.Ref)
		if err != nil {
			return nil, err
		}
		return definition.New(params, model)
	})
	return Measure{Method: built, Definition: definition, Column: column}, err
}

// Choose builds one of a generation's methods, or its default if name is empty,
// with the given parameters laid over those of the collection.
func (x Index) Choose(ctx context.Context, m Manifest, name string, given map[string]string) (Measure, error) {
	if name == "" {
		name = m.Methods()[0]
	}
	settings, err := registry.Assign([]string{name}, given)
	if err != nil {
		return Measure{}, err
	}
	column, ok := m.Column(name)
	if !ok {
		return Measure{}, problem.Conflict("collection %s is indexed with %s only; add %s with `nearset index --name %s --methods %s`",
			x.collection, strings.Join(m.Methods(), ", "), name, x.collection, name)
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
			return Measure{}, problem.Conflict("collection %s is indexed with %s.%s=%s, which only a reindex can change", x.collection, name, param.Name, stored)
		}
	}
	column.Params = params
	return x.Measure(ctx, column)
}
