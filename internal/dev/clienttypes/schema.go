// Package clienttypes writes the types of the Python package and the web UI from the OpenAPI document.
package clienttypes

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

const generatedBy = "Generated from the OpenAPI document by: go test ./cmd/nearset -run Reference -update"

// Document is as much of an OpenAPI document as the types need.
type Document struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	RequestBody body
	Responses   map[string]body
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 typeName
	Format               string
	ContentEncoding      string
	Description          string
	Enum                 []json.RawMessage
	AnyOf                []*schema
	Items                *schema
	Properties           map[string]*schema
	Required             []string
	AdditionalProperties mapValues
}

// typeName is a JSON type. A list of types is one that may be null, which the client reads as absent.
type typeName string

func (t *typeName) UnmarshalJSON(data []byte) error {
	var names []string
	if json.Unmarshal(data, &names) == nil {
		*t = typeName(names[0])
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// mapValues is the schema of a map's values. A struct has a boolean in its place.
type mapValues struct{ *schema }

func (m *mapValues) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, &m.schema)
}

// refName is the name of the schema that s refers to.
func (s *schema) refName() string { return path.Base(s.Ref) }

func enumeration(s *schema, separator string) string {
	values := make([]string, len(s.Enum))
	for i, value := range s.Enum {
		values[i] = string(value)
	}
	return strings.Join(values, separator)
}

// fieldNames puts the required fields first, in the order in which Go declares them.
func (s *schema) fieldNames() []string {
	names := slices.Clone(s.Required)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// reachable names, in order, the schemas that some of the operations' bodies use.
func (d Document) reachable(bodies func(operation) []body) []string {
	found := map[string]bool{}
	var visit func(*schema)
	visit = func(s *schema) {
		if s == nil {
			return
		}
		if s.Ref != "" && !found[s.refName()] {
			found[s.refName()] = true
			visit(d.Components.Schemas[s.refName()])
		}
		children := slices.Concat(s.AnyOf, slices.Collect(maps.Values(s.Properties)))
		for _, child := range append(children, s.Items, s.AdditionalProperties.schema) {
			visit(child)
		}
	}
	for _, operations := range d.Paths {
		for _, op := range operations {
			for _, b := range bodies(op) {
				visit(b.Content["application/json"].Schema)
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
