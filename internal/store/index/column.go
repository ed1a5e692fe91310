package index

import (
	"maps"
	"slices"
)

// Column is one kind of signature. Equal IDs mean equal signatures.
type Column struct {
	ID       string            `json:"id"`
	Method   string            `json:"method"`
	Revision int               `json:"revision"`
	Params   map[string]string `json:"params,omitempty"`
	Model    *Model            `json:"model,omitempty"`
	Given    Given             `json:"given,omitempty"`
}

// Model is what a method has learnt from the collection.
type Model struct {
	Ref
	Labels   string `json:"labels,omitempty"`   // the checksum of the labels it was fitted with
	FittedOn int    `json:"fitted_on"`          // the distinct images at that time; in format 1, the objects
	NewFrom  ID     `json:"new_from,omitempty"` // the lowest ID of the images that came later
	Changes  int    `json:"changes,omitempty"`  // the images signed or removed since they were last counted
	Outgrown bool   `json:"outgrown,omitempty"` // it is due to be fitted again

	FitRevision int `json:"fit_revision,omitempty"` // of its method, when it was fitted or a refit was given up

	Added   int `json:"added,omitempty"` // only in format 1: the keys that have been added since
	Sampled int `json:"-"`               // the distinct images in its sample, known only to the job that fitted it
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
	m.Layers = cloneLayers(m.Layers)
	kept := IDs(m.Columns)
	for _, segment := range slices.Concat(m.Layers...) {
		maps.DeleteFunc(segment.Columns, func(id string, _ ColumnBlock) bool { return !slices.Contains(kept, id) })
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
