// Package registry lists the methods, and finds them and their parameters by the
// names that users type.
package registry

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/flowgraph"
	"github.com/nearset-search/nearset/internal/method/fusion"
	"github.com/nearset-search/nearset/internal/method/granular"
	"github.com/nearset-search/nearset/internal/method/histogram"
	"github.com/nearset-search/nearset/internal/method/neural"
	"github.com/nearset-search/nearset/internal/method/reduct"
	"github.com/nearset-search/nearset/internal/method/tolerance"
)

// All holds every method. The first is the default.
var All = []method.Definition{
	fusion.Fusion,
	histogram.CCH,
	tolerance.TNM,
	tolerance.BFNM,
	tolerance.IT2FNM1,
	tolerance.IT2FNM2,
	tolerance.IT2FNM3,
	flowgraph.PFG,
	reduct.NRS,
	granular.ITRCTS,
	granular.CIRCTS,
	neural.DINOv2,
	neural.CLIP,
	neural.ONNX,
}

// Default is the method of a collection that names none.
var Default = All[0].Name

// Fallback makes the shortlists of a collection that has only costly methods.
var Fallback = histogram.CCH.Name

// ForText is the method of a query that has words and names none.
var ForText = neural.CLIP.Name

// Cheap reports whether a method can be compared with a million images in a moment.
func Cheap(definition method.Definition) bool { return definition.PairCost <= 100*time.Nanosecond }

// Names returns the name of every method.
func Names() []string {
	names := make([]string, len(All))
	for i, definition := range All {
		names[i] = definition.Name
	}
	return names
}

// Offline names the methods that download nothing. They are what "all" means.
func Offline() (names []string) {
	for _, definition := range All {
		if definition.Pretrained == nil {
			names = append(names, definition.Name)
		}
	}
	return names
}

// NamesModel reports whether a parameter, as a user spells it, chooses a pretrained model.
func NamesModel(param string) bool {
	return param == method.ModelParam || strings.HasSuffix(param, "."+method.ModelParam)
}

// IsDefaultModel reports whether some method uses a model unless it is given another.
func IsDefaultModel(model string) bool {
	return slices.ContainsFunc(All, func(d method.Definition) bool { return d.Defaults()[method.ModelParam] == model })
}

// Find returns the method with a name.
func Find(name string) (method.Definition, error) {
	at := slices.Index(Names(), name)
	if at < 0 {
		return method.Definition{}, problem.Invalid("there is no method %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return All[at], nil
}

// Expand checks names, spells out "all" and drops repeats.
func Expand(names []string) ([]string, error) {
	var expanded []string
	for _, name := range names {
		meant := []string{strings.TrimSpace(name)}
		if meant[0] == "all" {
			meant = Offline()
		}
		for _, name := range meant {
			if _, err := Find(name); err != nil {
				return nil, err
			}
			if !slices.Contains(expanded, name) {
				expanded = append(expanded, name)
			}
		}
	}
	return expanded, nil
}

// Settings holds the parameters that a user has set, by method and then by name.
type Settings map[string]map[string]string

// Assign gives each parameter to those of the methods that it is meant for:
// "epsilon" to all that have it, and "tnm.epsilon" to one, which prevails.
func Assign(methods []string, params map[string]string) (Settings, error) {
	settings := Settings{}
	for _, name := range methods {
		settings[name] = map[string]string{}
	}
	for _, given := range slices.Sorted(maps.Keys(params)) {
		owner, param, qualified := strings.Cut(given, ".")
		owners := []string{owner}
		if !qualified {
			param, owners = given, owning(methods, given)
		}
		if len(owners) == 0 || settings[owners[0]] == nil {
			return nil, problem.Invalid("parameter %q belongs to none of %s; `nearset methods` lists their parameters", given, strings.Join(methods, ", "))
		}
		for _, owner := range owners {
			if _, overruled := params[owner+"."+param]; qualified || !overruled {
				settings[owner][param] = params[given]
			}
		}
	}
	for _, name := range methods {
		if _, _, err := Resolve(name, settings[name]); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

// owning returns the methods that have a parameter. A lone method gets it anyway,
// so that the error lists what it does take.
func owning(methods []string, param string) []string {
	return slices.DeleteFunc(slices.Clone(methods), func(name string) bool {
		definition, _ := Find(name)
		_, has := definition.Param(param)
		return !has && len(methods) > 1
	})
}

// Resolve finds a method and lays the given parameters over its defaults.
func Resolve(name string, given map[string]string) (method.Definition, method.Params, error) {
	definition, err := Find(name)
	if err != nil {
		return definition, nil, err
	}
	params, err := definition.Resolve(given)
	if err != nil {
		return definition, nil, problem.Invalid("%w", err)
	}
	return definition, params, nil
}
