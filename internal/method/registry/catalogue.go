package registry

import "github.com/nearset-search/nearset/internal/method"

// Catalogue describes the methods to users.
type Catalogue struct {
	Methods []MethodInfo `json:"methods" doc:"The default first."`
}

// MethodInfo describes one method.
type MethodInfo struct {
	Name    string         `json:"name"`
	Summary string         `json:"summary"`
	Params  []method.Param `json:"params,omitempty"`
}

// Describe returns the catalogue.
func Describe() (catalogue Catalogue) {
	for _, definition := range All {
		catalogue.Methods = append(catalogue.Methods, MethodInfo{definition.Name, definition.Summary, definition.Params})
	}
	return catalogue
}
