// Package spreadsheet makes text safe to open in a spreadsheet.
package spreadsheet

import (
	"regexp"
	"strings"
	"sync"
)

var (
	formula = regexp.MustCompile(`^([\t\r\n']|[\s\pZ]*[=+\-@＝＋－＠])`)
	value   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(\PL|[etz]|[ap]m|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)+$|^#[A-Z/0]+[!?]?$`)
	})
)

// Text puts an apostrophe before a cell that a spreadsheet would take for a formula,
// a number, a date or a truth value. It does so too if the cell starts with an
// apostrophe, so that dropping the first one always restores it.
func Text(cell string) string {
	if formula.MatchString(cell) || value().MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// Plain undoes Text, and leaves alone a cell that Text cannot have written.
func Plain(cell string) string {
	if plain, marked := strings.CutPrefix(cell, "'"); marked && Text(plain) == cell {
		return plain
	}
	return cell
}
