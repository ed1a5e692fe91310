package attribute

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/store/index"
)

// builtin is an attribute that indexing finds. It has one of the three functions.
type builtin struct {
	name      string
	valueType Type

	entryNumber func(index.Entry) float64
	factsNumber func(picture.Facts) float64
	factsText   func(picture.Facts) string
}

var builtins = []builtin{
	{name: "taken", valueType: Time, factsNumber: func(f picture.Facts) float64 { return seconds(f.Taken) }},
	{name: "modified", valueType: Time, entryNumber: func(e index.Entry) float64 { return seconds(e.Modified) }},
	{name: "width", valueType: Number, entryNumber: func(e index.Entry) float64 { return float64(e.Width) }},
	{name: "height", valueType: Number, entryNumber: func(e index.Entry) float64 { return float64(e.Height) }},
	{name: "bytes", valueType: Number, entryNumber: func(e index.Entry) float64 { return float64(e.Size) }},
	{name: "format", valueType: Text, factsText: func(f picture.Facts) string { return f.Format }},
	{name: "camera", valueType: Text, factsText: func(f picture.Facts) string { return f.Camera }},
}

// BuiltinNames lists the attributes that indexing finds.
func BuiltinNames() (names []string) {
	for _, b := range builtins {
		names = append(names, b.name)
	}
	return names
}

func findBuiltin(name string) int {
	return slices.IndexFunc(builtins, func(b builtin) bool { return b.name == name })
}

func isBuiltin(name string) bool { return findBuiltin(name) >= 0 }

// needsFacts reports whether an attribute is unknown in an index that has no column of facts.
func needsFacts(name string) bool {
	return isBuiltin(name) && !slices.Contains([]string{"width", "height", "bytes"}, name)
}

func seconds(moment time.Time) float64 {
	if moment.IsZero() {
		return math.NaN()
	}
	return float64(moment.Unix())
}

// load reads the attribute for from ≤ row < to. The column numbers those rows from 0.
func (b builtin) load(ctx context.Context, snapshot *index.Snapshot, from, to int) (*Column, error) {
	eachFacts := func(visit func(i int, facts picture.Facts)) error {
		return eachStored(ctx, snapshot, measure.Facts, from, to, func(row int, stored []byte) {
			if facts, ok := measure.ReadFacts(stored); ok {
				visit(row-from, facts)
			}
		})
	}
	if b.factsText != nil {
		texts := newTextColumn(b.name, to-from)
		return texts.Column, eachFacts(func(i int, facts picture.Facts) { texts.set(i, []byte(b.factsText(facts))) })
	}
	column := &Column{Name: b.name, Type: b.valueType, numbers: slices.Repeat([]float64{math.NaN()}, to-from)}
	if b.factsNumber != nil {
		return column, eachFacts(func(i int, facts picture.Facts) { column.numbers[i] = b.factsNumber(facts) })
	}
	column.numbers = column.numbers[:0]
	for entry, err := range snapshot.Entries(ctx, from, to) {
		if err != nil {
			return nil, err
		}
		column.numbers = append(column.numbers, b.entryNumber(entry))
	}
	return column, nil
}
