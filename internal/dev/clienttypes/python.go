package clienttypes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const preamble = "# " + generatedBy + `
"""%s"""

from __future__ import annotations

%s
`

var keywords = strings.Fields(`and as assert async await break class continue def del elif else except finally
	for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

var (
	scalars = map[typeName]string{"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
	zeros   = map[string]string{"str": `""`, "int": "0", "float": "0.0", "bool": "False"}
)

// Results is the module of the classes that the API answers with.
func (d Document) Results() string {
	var out strings.Builder
	fmt.Fprintf(&out, preamble, "What the server answers with.", "from datetime import datetime\n\nfrom msgspec import Struct, field")
	for _, name := range d.reachable(func(op operation) []body { return slices.Collect(maps.Values(op.Responses)) }) {
		class := d.Components.Schemas[name]
		fmt.Fprintf(&out, "\n\nclass %s(Struct, kw_only=True):\n", name)
		for _, field := range class.fieldNames() {
			property := class.Properties[field]
			fmt.Fprintf(&out, "    %s\n", resultField(field, property, slices.Contains(class.Required, field)))
			out.WriteString(docstring(property))
		}
		if len(class.Properties) == 0 {
			out.WriteString("    pass\n")
		}
	}
	return out.String()
}

// resultField declares a field. The server leaves zero values out, so they are the defaults.
func resultField(name string, s *schema, required bool) string {
	annotation := annotate(s, resultType)
	var fallback string
	switch {
	case s.Type == "array":
		fallback = "[]"
	case s.Type == "object":
		fallback = "{}"
	case required:
	case zeros[annotation] != "":
		fallback = zeros[annotation]
	default:
		annotation += " | None"
		fallback = "None"
	}
	switch {
	case slices.Contains(keywords, name) && fallback == "":
		return fmt.Sprintf("%s_: %s = field(name=%q)", name, annotation, name)
	case slices.Contains(keywords, name):
		return fmt.Sprintf("%s_: %s = field(name=%q, default=%s)", name, annotation, name, fallback)
	case fallback == "":
		return name + ": " + annotation
	default:
		return name + ": " + annotation + " = " + fallback
	}
}

// resultType leaves enumerations as text, so that a newer server's values are no error.
func resultType(s *schema) string {
	if s.Format == "date-time" {
		return "datetime"
	}
	return ""
}

// Options is the module of the dictionaries that the API takes, which type the client's keyword arguments.
func (d Document) Options() string {
	var out strings.Builder
	fmt.Fprintf(&out, preamble, "What the server takes.",
		"from typing import Literal, Required, TypedDict\n\nfrom nearset._inputs import AnyImage, AnyLabels, AnyVector")
	for _, name := range d.reachable(func(op operation) []body { return []body{op.RequestBody} }) {
		// The client has its own way to give labels, and to fill a field that no keyword argument can name.
		class := d.Components.Schemas[name]
		if name == "Labels" || slices.ContainsFunc(class.fieldNames(), func(field string) bool { return slices.Contains(keywords, field) }) {
			continue
		}
		fmt.Fprintf(&out, "\n\nclass %s(TypedDict, total=False):\n", name)
		for _, field := range class.fieldNames() {
			annotation := annotate(class.Properties[field], optionType)
			if slices.Contains(class.Required, field) {
				annotation = "Required[" + annotation + "]"
			}
			fmt.Fprintf(&out, "    %s: %s\n%s", field, annotation, docstring(class.Properties[field]))
		}
		if len(class.Properties) == 0 {
			out.WriteString("    pass\n")
		}
	}
	return out.String()
}

func optionType(s *schema) string {
	switch {
	case s.refName() == "Labels":
		return "AnyLabels"
	case s.ContentEncoding == "base64":
		return "AnyImage"
	case s.Type == "array" && s.Items.Type == "number":
		return "AnyVector"
	case len(s.Enum) > 0:
		return "Literal[" + enumeration(s, ", ") + "]"
	default:
		return ""
	}
}

// annotate writes a schema as a Python type, unless special does.
func annotate(s *schema, special func(*schema) string) string {
	switch {
	case s == nil:
		return "object"
	case special(s) != "":
		return special(s)
	case s.Ref != "":
		return s.refName()
	case s.Type == "array":
		return "list[" + annotate(s.Items, special) + "]"
	case s.Type == "object":
		return "dict[str, " + annotate(s.AdditionalProperties.schema, special) + "]"
	default:
		return cmp.Or(scalars[s.Type], "object")
	}
}

func docstring(s *schema) string {
	text := s.Description
	if len(s.Enum) > 0 {
		text = strings.TrimSpace(text + " One of " + strings.ReplaceAll(enumeration(s, ", "), `"`, "") + ".")
	}
	if text == "" {
		return ""
	}
	return `    ""` + strconv.Quote(text) + `""` + "\n"
}
