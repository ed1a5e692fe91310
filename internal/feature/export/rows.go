package export

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// chooseRows returns the rows to write, and counts them and those left out in result.
func (h handlers) chooseRows(ctx context.Context, run *runner.Run, c content, request tasks.ExportRequest, result *tasks.ExportResult) (rank.Rows, error) {
	rows := rank.All(c.snapshot)
	var err error
	if rows.Only, err = attribute.Filter(ctx, c.snapshot, request.Where); err != nil {
		return rows, err
	}
	passing := rows.Len()
	if c.vectors != nil {
		present, err := rank.Signed(ctx, c.snapshot, c.vectors.column)
		if err != nil {
			return rows, err
		}
		rows = keep(rows, present.Has)
	}
	result.WithoutVector = passing - rows.Len()

	repeats := bitset.New(c.snapshot.Len())
	if request.Unique {
		groups, err := h.findGroups(ctx, run, c.snapshot)
		if err != nil {
			return rows, err
		}
		if repeats, err = laterMembers(ctx, c.snapshot, groups, rows); err != nil {
			return rows, err
		}
	}
	rows = keep(rows, func(row int) bool { return !repeats.Has(row) })
	result.Images = rows.Len()
	result.Duplicates = passing - result.WithoutVector - result.Images
	return rows, nil
}

func has(rows rank.Rows, row int) bool { return rows.Only == nil || rows.Only.Has(row) }

func keep(rows rank.Rows, wanted func(row int) bool) rank.Rows {
	kept := bitset.New(rows.To)
	for row := range rows.To {
		if has(rows, row) && wanted(row) {
			kept.Add(row)
		}
	}
	return rank.Rows{Range: rows.Range, Only: kept}
}

// laterMembers returns all but the first of each group's members that are among rows. So
// a group whose keeper a condition leaves out is still represented.
func laterMembers(ctx context.Context, snapshot *index.Snapshot, groups []tasks.DuplicateGroup, rows rank.Rows) (bitset.Set, error) {
	later := bitset.New(snapshot.Len())
	for _, group := range groups {
		represented := false
		for _, key := range group.Keys {
			row, err := snapshot.Find(ctx, key)
			if err != nil {
				return nil, err
			}
			if represented {
				later.Add(row)
			}
			represented = represented || has(rows, row)
		}
	}
	return later, nil
}
