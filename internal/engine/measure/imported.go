package measure

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/embedding"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/internal/store/layout"
)

// The parameters in which an imported column describes its vectors. Users cannot set them.
const (
	dimensionsParam = "dimensions"
	unrelatedParam  = "unrelated"
)

var importedName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)

// IsImported reports whether a column holds the user's own vectors.
func IsImported(column index.Column) bool { return column.Given == index.GivenToContent }

// CheckImportedName reports whether vectors can be imported under a name.
func CheckImportedName(name string) error {
	if !importedName.MatchString(name) {
		return problem.Invalid("%q cannot name imported vectors; use a letter, and up to 31 more lower-case letters, digits, - and _", name)
	}
	_, findErr := registry.Find(name)
	if findErr == nil || name == "all" || name == index.Attributes.Method || !IsMethod(index.Column{Method: name}) {
		return problem.Invalid("nearset uses the name %s itself; import the vectors under another, such as my-%[1]s", name)
	}
	return nil
}

// ImportedColumn returns the column of the vectors that are imported under a name.
func ImportedColumn(name string, space embedding.Space) index.Column {
	return index.ImportedColumn(name, method.Params{
		dimensionsParam: strconv.Itoa(space.Dimensions),
		unrelatedParam:  strconv.FormatFloat(space.Unrelated, 'g', -1, 64),
	})
}

// SpaceOf describes the vectors of an imported column.
func SpaceOf(column index.Column) (space embedding.Space) {
	// What cannot be read is left at 0, and embedding.New refuses that many dimensions.
	space.Dimensions, _ = strconv.Atoi(column.Params[dimensionsParam])
	space.Unrelated, _ = strconv.ParseFloat(column.Params[unrelatedParam], 64)
	return space
}

// CheckMethod refuses a name that is neither a method's nor that of a collection's imported vectors.
func CheckMethod(ctx context.Context, x index.Index, name string) error {
	_, findErr := registry.Find(cmp.Or(name, registry.Default))
	if findErr == nil || layout.CheckName(x.Collection()) != nil {
		return findErr
	}
	if manifest, err := x.Latest(ctx); err == nil && slices.Contains(Methods(manifest), name) {
		return nil
	}
	return findErr
}

// Imported builds the method of an imported column, with the given parameters laid over its own.
func Imported(column index.Column, given map[string]string) (Measure, error) {
	const pairCost = 50 * time.Nanosecond
	const side = 32 // any will do: a picture gets as far as Sign, which says why it cannot be used
	definition := method.Definition{Name: column.Method, Summary: "Imported vectors.", Side: side, PairCost: pairCost, Params: embedding.Params}
	// Users expect the order of the cosine, and re-ranking was tuned on other vectors than theirs.
	wanted := method.Params{"rerank": "0"}
	maps.Copy(wanted, column.Params)
	delete(wanted, dimensionsParam)
	delete(wanted, unrelatedParam)
	for name, value := range given {
		wanted[strings.TrimPrefix(name, column.Method+".")] = value
	}
	params, err := definition.Resolve(wanted)
	if err != nil {
		return Measure{}, problem.Invalid("%w", err)
	}
	built, err := embedding.New(SpaceOf(column), params)
	column.Params = maps.Clone(column.Params)
	maps.Copy(column.Params, params)
	return Measure{Method: built, Definition: definition, Column: column}, err
}
