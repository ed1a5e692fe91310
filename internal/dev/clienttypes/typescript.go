package clienttypes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var typeScriptScalars = map[typeName]string{"string": "string", "integer": "number", "number": "number", "boolean": "boolean"}

// TypeScript declares all that the API takes and answers with, for checking the web UI.
func (d Document) TypeScript() string {
	var out strings.Builder
	out.WriteString("// " + generatedBy + "\n\ndeclare namespace API {\n")
	for _, name := range slices.Sorted(maps.Keys(d.Components.Schemas)) {
		class := d.Components.Schemas[name]
		fmt.Fprintf(&out, "  interface %s {\n", name)
		for _, field := range class.fieldNames() {
			optional := "?"
			if slices.Contains(class.Required, field) {
				optional = ""
			}
			fmt.Fprintf(&out, "    %s%s: %s;\n", field, optional, typeScriptType(class.Properties[field]))
		}
		out.WriteString("  }\n")
	}
	return out.String() + "}\n"
}

func typeScriptType(s *schema) string {
	switch {
	case s == nil:
		return "unknown"
	case s.Ref != "":
		return s.refName()
	case len(s.Enum) > 0:
		return enumeration(s, " | ")
	case s.Type == "array":
		return "Array<" + typeScriptType(s.Items) + ">"
	case s.Type == "object":
		return "Record<string, " + typeScriptType(s.AdditionalProperties.schema) + ">"
	default:
		return cmp.Or(typeScriptScalars[s.Type], "unknown")
	}
}
