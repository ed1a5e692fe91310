package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// spelling rewrites a cell in the standard way, if the cell is spelled in its own.
type spelling func(cell string) (standard string, ok bool)

var currencySign = regexp.MustCompile(`\p{Sc}`)

// numberSpellings read amounts of one currency, or of none, since those of several cannot be compared.
func numberSpellings(currency string) []spelling {
	return []spelling{
		numberSpelling(currency, ".", ",’\u00a0\u202f"),
		numberSpelling(currency, ",", ".\u00a0\u202f"),
	}
}

var dateSpellings = []spelling{
	dateSpelling("2006/1/2"),
	dateSpelling("2.1.2006"),
	dateSpelling("2/1/2006", "2/1/06", "2-1-2006"),
	dateSpelling("1/2/2006", "1/2/06", "1-2-2006"),
	dateSpelling("2-Jan-2006", "2-Jan-06", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"),
}

// missingValues are what tables write for no number and no date.
var missingValues = []string{"", "nan", "nat", "na", "n/a", "#n/a", "null"}

// IsMissing reports whether a cell stands for no number and no date.
func IsMissing(cell string) bool {
	return slices.ContainsFunc(missingValues, func(missing string) bool { return strings.EqualFold(cell, missing) })
}

// Standardise rewrites a column whose cells are all numbers, or all dates, in one local
// spelling: 1.234,5 and $1,234.5 become 1234.5, and 31/12/2024 becomes 2024-12-31. Missing
// values stay as they are. It refuses a column that two spellings read differently.
func (t Table) Standardise(column int) error {
	if t.Typed {
		return nil
	}
	var cells []Record // each with the one cell
	for _, r := range t.Records {
		if !IsMissing(strings.TrimSpace(r.Cell(column))) {
			cells = append(cells, Record{r.Line, r.Cells[column : column+1]})
		}
	}
	// Digits and points alone are standard already, or a version or an address.
	spellings := dateSpellings
	if slices.ContainsFunc(cells, func(r Record) bool { return strings.Trim(r.Cells[0], "-0123456789. ") != "" }) {
		spellings = slices.Concat(numberSpellings(currencySign.FindString(cells[0].Cells[0])), dateSpellings)
	}
	var standard []string
	for _, spelled := range spellings {
		reading := spelled.readAll(cells)
		for j := range min(len(standard), len(reading)) {
			if reading[j] != standard[j] {
				return fmt.Errorf("line %d has %q under %q, which may mean %s or %s; write the column in the one that is meant, or put an apostrophe before text",
					cells[j].Line, cells[j].Cells[0], t.Header.Cell(column), standard[j], reading[j])
			}
		}
		if reading != nil {
			standard = reading
		}
	}
	for i, cell := range standard {
		cells[i].Cells[0] = cell
	}
	return nil
}

// readAll returns nil unless every cell is in this spelling.
func (s spelling) readAll(cells []Record) (standard []string) {
	for _, r := range cells {
		cell, ok := s(strings.TrimSpace(r.Cells[0]))
		if !ok {
			return nil
		}
		standard = append(standard, cell)
	}
	return standard
}

func numberSpelling(currency, point, groupMarks string) spelling {
	number := regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}([` + groupMarks + `]\d{3})+)([` + point + `]\d+)?$`)
	return func(cell string) (string, bool) {
		cell = withoutCurrency(strings.Replace(cell, "−", "-", 1), currency)
		ungrouped := strings.Map(func(r rune) rune {
			if strings.ContainsRune(groupMarks, r) {
				return -1
			}
			return r
		}, cell)
		return strings.Replace(ungrouped, point, ".", 1), number.MatchString(cell)
	}
}

// withoutCurrency turns -$5, 5 € and an accountant's ($5) into -5, 5 and -5.
func withoutCurrency(cell, currency string) string {
	before, after, found := strings.Cut(cell, currency)
	if currency == "" || !found {
		return cell
	}
	before = strings.TrimSpace(before)
	after = strings.TrimSpace(after)
	if strings.Trim(before, "-(") != "" && strings.Trim(after, ")") != "" {
		return cell // the sign is among the digits
	}
	amount := before + after
	if strings.HasPrefix(amount, "(") && strings.HasSuffix(amount, ")") {
		return "-" + amount[1:len(amount)-1]
	}
	return amount
}

func dateSpelling(layouts ...string) spelling {
	return func(cell string) (string, bool) {
		for _, layout := range layouts {
			for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM"} {
				if moment, err := time.Parse(layout+clock, cell); err == nil {
					return FormatTime(moment), true
				}
			}
		}
		return "", false
	}
}

// FormatTime writes a moment in ISO 8601, in UTC and to the second. Midnight is only its date.
func FormatTime(moment time.Time) string {
	return strings.TrimSuffix(moment.UTC().Format("2006-01-02T15:04:05"), "T00:00:00")
}
