package method

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Param is one setting of a method: a number from Min to Max, one of Choices, or Text.
type Param struct {
	Name    string   `json:"name"`
	Summary string   `json:"summary"`
	Default string   `json:"default"`
	Min     float64  `json:"min,omitempty"`
	Max     float64  `json:"max,omitempty"`
	Whole   bool     `json:"whole,omitempty" doc:"The number has no fraction."`
	Choices []string `json:"choices,omitempty"`
	Text    bool     `json:"text,omitempty" doc:"It is a name, not a number."`

	// Indexed marks a parameter that shapes the model or the signatures, so that
	// only a reindex can change it. The others can change with every query.
	Indexed bool `json:"indexed" doc:"Only a reindex can change it."`
}

// Params holds a valid value, in canonical spelling, for every parameter of a method.
type Params map[string]string

// Number returns the value of a numeric parameter.
func (p Params) Number(name string) float64 {
	value, err := strconv.ParseFloat(p[name], 64)
	if err != nil {
		panic("method: no numeric parameter " + name)
	}
	return value
}

// Int returns the value of a whole-numbered parameter.
func (p Params) Int(name string) int { return int(p.Number(name)) }

// Defaults returns the parameters that apply when the user sets none.
func (d Definition) Defaults() Params {
	params := make(Params, len(d.Params))
	for _, param := range d.Params {
		params[param.Name] = param.Default
	}
	return params
}

// Param finds a parameter by name.
func (d Definition) Param(name string) (Param, bool) {
	at := slices.IndexFunc(d.Params, func(p Param) bool { return p.Name == name })
	if at < 0 {
		return Param{}, false
	}
	return d.Params[at], true
}

// Resolve validates what the user typed and lays it over the defaults.
func (d Definition) Resolve(given map[string]string) (Params, error) {
	params := d.Defaults()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		param, ok := d.Param(name)
		if !ok {
			return nil, fmt.Errorf("method %s has no parameter %q; %s", d.Name, name, d.paramList())
		}
		value, ok := param.canonical(given[name])
		if !ok {
			return nil, fmt.Errorf("parameter %s of %s cannot be %q; give %s", name, d.Name, given[name], param.Range())
		}
		params[name] = value
	}
	return params, nil
}

// Recipe spells all that, beside the model, decides a picture's signature. Stored names
// are made from it.
func (d Definition) Recipe(params Params) string {
	recipe := fmt.Sprintln(d.Revision)
	for _, param := range d.Params {
		if param.Indexed {
			recipe += fmt.Sprintln(param.Name, params[param.Name])
		}
	}
	return recipe
}

func (d Definition) paramList() string {
	if len(d.Params) == 0 {
		return "it takes none"
	}
	return "it takes " + strings.Join(slices.Sorted(maps.Keys(d.Defaults())), ", ")
}

// Range says in words which values are allowed.
func (p Param) Range() string {
	switch {
	case p.Text:
		return "a name"
	case len(p.Choices) > 0:
		return "one of " + strings.Join(p.Choices, ", ")
	case p.Whole:
		return fmt.Sprintf("a whole number from %g to %g", p.Min, p.Max)
	default:
		return fmt.Sprintf("a number from %g to %g", p.Min, p.Max)
	}
}

func (p Param) canonical(text string) (string, bool) {
	if p.Text {
		return text, !strings.ContainsFunc(text, unicode.IsControl)
	}
	if len(p.Choices) > 0 {
		return text, slices.Contains(p.Choices, text)
	}
	value, err := strconv.ParseFloat(text, 64)
	ok := err == nil && value >= p.Min && value <= p.Max && (!p.Whole || value == math.Trunc(value))
	return strconv.FormatFloat(value, 'f', -1, 64), ok
}
