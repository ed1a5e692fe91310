package reindex

import (
	"errors"
	"slices"

	"github.com/nearset-search/nearset/internal/store/index"
)

// inherited returns the model of a column if an earlier job fitted it.
func (u *update) inherited(column index.Column) *index.Model {
	if old, _ := u.base.Column(column.Method); old.Model != column.Model {
		return nil
	}
	return column.Model
}

func (u *update) outgrowsModel() (outgrown bool) {
	if u.job.keepModels {
		return false
	}
	for _, column := range u.columns {
		if model := u.inherited(column); model != nil && outgrows(model, u.newKeys) {
			u.job.outgrown, outgrown = append(u.job.outgrown, column.Method), true
		}
	}
	return outgrown
}

// agedColumns returns the columns with the new keys counted against their models.
func (u *update) agedColumns() []index.Column {
	columns := slices.Clone(u.columns)
	for c, column := range columns {
		if model := u.inherited(column); model != nil {
			columns[c].Model = new(*model)
			columns[c].Model.Added += u.newKeys
			if u.job.keepModels && outgrows(columns[c].Model, 0) { // try again when it has doubled once more
				columns[c].Model.FittedOn += columns[c].Model.Added
				columns[c].Model.Added = 0
			}
		}
	}
	return columns
}

// errUnread ends a refit that nobody asked for, and that would cost an image its signature.
var errUnread = errors.New("an indexed image cannot be read for a new model")
