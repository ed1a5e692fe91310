package attribute

import (
	"context"
	"fmt"
	"math"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/store/index"
)

// MaxConditions is how many conditions one filter may have.
const MaxConditions = 32

// Check refuses conditions that are wrong whatever the collection.
func Check(where []string) error {
	_, err := parseConditions(where)
	return err
}

func parseConditions(where []string) (conditions []condition, err error) {
	if len(where) > MaxConditions {
		return nil, problem.Invalid("a filter takes at most %d conditions, not %d", MaxConditions, len(where))
	}
	conditions = make([]condition, len(where))
	for i := 0; i < len(where) && err == nil; i++ {
		conditions[i], err = parseCondition(where[i])
	}
	return conditions, err
}

// Filter returns the rows that meet all the conditions, or nil if there are no conditions.
// The caller may not change the set.
func Filter(ctx context.Context, snapshot *index.Snapshot, where []string) (bitset.Set, error) {
	conditions, err := parseConditions(where)
	if err != nil || len(conditions) == 0 {
		return nil, err
	}
	key := fmt.Sprintf("filter %s %s %q", snapshot.Collection(), snapshot.Name, where)
	return index.CachedByWeight(ctx, snapshot.Index(), key, func() (passing bitset.Set, bytes int64, _ error) {
		for _, c := range conditions {
			rows, err := c.rows(ctx, snapshot)
			if err != nil {
				return nil, 0, err
			}
			if passing != nil {
				rows.Intersect(passing)
			}
			passing = rows
		}
		return passing, int64(8 * len(passing)), nil
	})
}

func (c condition) rows(ctx context.Context, snapshot *index.Snapshot) (bitset.Set, error) {
	if _, hasFacts := snapshot.Column(measure.Facts.Method); needsFacts(c.name) && !hasFacts && snapshot.Len() > 0 {
		return nil, problem.Conflict("collection %s was indexed by a nearset that did not record %s; reindex it", snapshot.Collection(), c.name)
	}
	column, err := Load(ctx, snapshot, c.name)
	if err != nil {
		return nil, err
	}
	if err := c.checkType(column.Type); err != nil {
		return nil, err
	}
	if column.numbers != nil {
		return c.rowsByNumber(column), nil
	}
	if err := c.checkMistakes(ctx, snapshot, column); err != nil {
		return nil, err
	}
	holds := make([]bool, len(column.values))
	for code, v := range column.values {
		if holds[code], err = c.holdsOf(v); err != nil {
			return nil, err
		}
	}
	rows := bitset.New(snapshot.Len())
	bitset.AddWhere(rows, column.codes, func(code uint32) bool { return holds[code] })
	return rows, nil
}

// rowsByNumber tests a built-in number or time, which is NaN if the image has none.
func (c condition) rowsByNumber(column *Column) bitset.Set {
	rows := bitset.New(len(column.numbers))
	for _, wanted := range c.intervals(column.Type) {
		// Unlike &&, this has no branch to mispredict.
		bitset.AddWhere(rows, column.numbers, func(number float64) bool { return (number >= wanted.low) != (number > wanted.high) })
	}
	if c.wantsNone() {
		bitset.AddWhere(rows, column.numbers, math.IsNaN)
	}
	if c.operator == "!=" {
		rows.Invert(len(column.numbers))
	}
	return rows
}
