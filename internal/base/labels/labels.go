// Package labels reads a table of keys and their classes, as spreadsheets save it.
package labels

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/nearset-search/nearset/internal/base/table"
)

// MaxBytes is the size of the largest file of labels.
const MaxBytes = table.MaxBytes

var labelHeadings = []string{"label", "class", "category"}

// Parse returns each key's class. The columns are found by their headings, and
// whatever is above those is passed over; a table without any has the key and then
// the class. A key with an empty class is left out.
func Parse(data []byte) (map[string]string, error) {
	t, err := table.Parse(data, isHeader)
	if err != nil {
		return nil, err
	}
	keyAt := 0
	labelAt := 1
	width := 2
	if isHeader(t.Header) {
		keyAt = t.Header.Find(table.KeyHeadings)
		labelAt = t.Header.Find(labelHeadings)
		width = len(t.Header.Cells)
	}
	labels := make([]string, len(t.Records))
	for i, r := range t.Records {
		labels[i] = table.Tidy(r.Cell(labelAt))
	}
	Unify(labels)

	classes := map[string]string{}
	for i, r := range t.Records {
		key := t.Text(r, keyAt)
		label := labels[i]
		earlier, repeated := classes[key]
		switch {
		case len(r.Cells) > width:
			return nil, fmt.Errorf(`line %d has %d cells, not %d; quote any cell that holds the separator, and head the columns "key" and "label"`, r.Line, len(r.Cells), width)
		case label == "" || isHeader(r):
		case key == "":
			return nil, fmt.Errorf("line %d has the label %q but no key", r.Line, label)
		case repeated && earlier != label:
			return nil, fmt.Errorf("line %d labels %q as %q, but an earlier line as %q; an image has one class", r.Line, key, label, earlier)
		default:
			classes[key] = label
		}
	}
	if len(classes) == 0 {
		return nil, errors.New("no line has both a key and a label; separate them with a comma, a semicolon or a tab")
	}
	return classes, nil
}

func isHeader(r table.Record) bool {
	return r.Find(table.KeyHeadings) >= 0 && r.Find(labelHeadings) >= 0
}

// Unify gives labels that differ only in case or Unicode form one spelling: the
// commonest, or of those the first in order.
func Unify(labels []string) {
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	spellings := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	byFold := map[string]string{}
	unified := map[string]string{}
	for _, spelling := range spellings {
		folded := table.Fold(spelling)
		byFold[folded] = cmp.Or(byFold[folded], norm.NFC.String(spelling))
		unified[spelling] = byFold[folded]
	}
	for i, label := range labels {
		labels[i] = unified[label]
	}
}
