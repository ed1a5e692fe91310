package attach

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/tasks"
)

// ParseAttributes reads a table that has a column of keys, and one for each attribute.
func ParseAttributes(data []byte) (request tasks.AttributesRequest, _ error) {
	isHeader := func(r table.Record) bool { return len(r.Cells) > 1 && r.Find(table.KeyHeadings) >= 0 }
	t, err := table.Parse(data, isHeader)
	if err != nil {
		return request, err
	}
	if !isHeader(t.Header) {
		return request, errors.New(`no line heads a column "key" and another column; start the table with one, such as key,seller`)
	}
	keyAt := t.Header.Find(table.KeyHeadings)
	columns, err := attributeColumns(t, keyAt)
	if err != nil {
		return request, err
	}
	request.ByKey = make(map[string]map[string]string, len(t.Records))
	for _, r := range t.Records {
		key := t.Text(r, keyAt)
		values := make(map[string]string, len(columns))
		for name, at := range columns {
			values[name] = strings.TrimSpace(t.Text(r, at))
		}
		earlier, repeated := request.ByKey[key]
		switch {
		case len(r.Cells) > len(t.Header.Cells):
			return request, fmt.Errorf("line %d has %d cells, and the header %d; quote any cell that holds the separator", r.Line, len(r.Cells), len(t.Header.Cells))
		case key == "":
			return request, fmt.Errorf("line %d has no key", r.Line)
		case repeated && !maps.Equal(earlier, values):
			return request, fmt.Errorf("line %d gives %q other values than an earlier line does", r.Line, key)
		}
		request.ByKey[key] = values
	}
	if len(request.ByKey) == 0 {
		return request, errors.New("the table has no line below its header")
	}
	return request, nil
}

// attributeColumns returns each attribute's column, which it standardises. It passes over a
// column that has no name, such as a data frame's index, and those that an export adds.
func attributeColumns(t table.Table, keyAt int) (map[string]int, error) {
	columns := map[string]int{}
	exported := exportedHeadings(t.Header)
	for at := range t.Header.Cells {
		heading := table.Tidy(t.Text(t.Header, at))
		if at == keyAt || heading == "" || strings.HasPrefix(heading, "__index_level_") || slices.Contains(exported, heading) {
			continue
		}
		name, err := attribute.CheckName(heading)
		if err != nil {
			return nil, err
		}
		if _, repeated := columns[name]; repeated {
			return nil, fmt.Errorf("two columns are headed %q", name)
		}
		if err := t.Standardise(at); err != nil {
			return nil, err
		}
		columns[name] = at
	}
	if len(columns) == 0 {
		return nil, errors.New("only the column of keys has a heading; name the others")
	}
	return columns, nil
}

// exportedHeadings returns the columns that are not the user's, if the table is an export:
// one that has every built-in attribute. In any other, a column "width" is meant to be kept.
func exportedHeadings(header table.Record) []string {
	headings := attribute.BuiltinNames()
	if slices.ContainsFunc(headings, func(name string) bool { return !slices.Contains(header.Cells, name) }) {
		return nil
	}
	return append(headings, "vector")
}
