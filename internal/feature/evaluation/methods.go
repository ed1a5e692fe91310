package evaluation

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// chooseMeasures builds the methods that a request names, each once.
func chooseMeasures(ctx context.Context, snapshot *index.Snapshot, request tasks.EvaluationRequest) (measures []measure.Measure, _ error) {
	names := methodNames(snapshot.Manifest, request.Methods)
	settings, err := assignParams(snapshot.Manifest, names, request.Params)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		chosen, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, name, settings[name])
		if err != nil {
			return nil, err
		}
		measures = append(measures, chosen)
	}
	return measures, nil
}

func methodNames(generation index.Manifest, given []string) (names []string) {
	if len(given) == 0 {
		return measure.Methods(generation)[:1]
	}
	for _, name := range given {
		meant := []string{strings.TrimSpace(name)}
		if meant[0] == "all" {
			meant = measure.Methods(generation)
		}
		for _, name := range meant {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// assignParams is registry.Assign for imported vectors too. Beside other methods, they take
// only the parameters that name them.
func assignParams(generation index.Manifest, names []string, params tasks.Params) (registry.Settings, error) {
	imported := registry.Settings{}
	rest := maps.Clone(params)
	var others []string
	for _, name := range names {
		if column, _ := generation.Column(name); !measure.IsImported(column) {
			others = append(others, name)
			continue
		}
		imported[name] = map[string]string{}
		for param, value := range params {
			if len(names) == 1 || strings.HasPrefix(param, name+".") {
				imported[name][param] = value
				delete(rest, param)
			}
		}
	}
	settings, err := registry.Assign(others, rest)
	maps.Copy(imported, settings)
	return imported, err
}

// rowsWithVectors returns the rows that have a vector in all the imported ones of measures,
// or nil if none is imported.
func rowsWithVectors(ctx context.Context, snapshot *index.Snapshot, measures []measure.Measure) (inAll bitset.Set, _ error) {
	for _, m := range measures {
		if !measure.IsImported(m.Column) {
			continue
		}
		rows, err := rank.Signed(ctx, snapshot, m.Column)
		if err != nil {
			return nil, err
		}
		if inAll != nil {
			rows.Intersect(inAll)
		}
		inAll = rows
	}
	return inAll, nil
}
