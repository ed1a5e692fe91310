package attribute

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/table"
)

// value is a text, and what it says as a number and as a date.
type value struct {
	text, folded string

	number float64 // or NaN

	// isQuantity is false of a number that is more likely a code: one with a zero
	// before it, or more digits than a float holds.
	isQuantity bool

	// A date is the seconds start ≤ t < end, since 1970: a year, a month, a day, a
	// minute or a second. They are NaN in any other value.
	start, end float64
}

var (
	numberSyntax   = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]\d+)?$`)
	quantitySyntax = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})?([.eE].*)?$`)
)

// dateLayouts are the forms of ISO 8601, each with the time that it spans.
var dateLayouts = []struct {
	layout       string
	months, days int
	span         time.Duration
}{
	{layout: "2006", months: 12},
	{layout: "2006-01", months: 1},
	{layout: "2006-01-02", days: 1},
	{layout: "2006-01-02T15:04", span: time.Minute},
	{layout: "2006-01-02T15:04:05", span: time.Second},
	{layout: time.RFC3339, span: time.Second},
}

func parseValue(text string) value {
	v := value{text: text, folded: table.Fold(text), number: math.NaN(), start: math.NaN(), end: math.NaN()}
	if text == "" || !strings.Contains("0123456789+-.", text[:1]) {
		return v
	}
	if numberSyntax.MatchString(text) {
		v.number, _ = strconv.ParseFloat(text, 64) // which gives an infinity for too large a number
		v.isQuantity = quantitySyntax.MatchString(text)
	}
	if len(text) != len("2006") && strings.IndexByte(text, '-') != len("2006") {
		return v
	}
	for _, form := range dateLayouts {
		if moment, err := time.Parse(form.layout, strings.Replace(text, " ", "T", 1)); err == nil {
			v.start = float64(moment.Unix())
			v.end = float64(moment.AddDate(0, form.months, form.days).Add(form.span).Unix())
			break
		}
	}
	return v
}

// compareNumber returns -1, 0 or 1 as a number is below, at or above v's.
func (v value) compareNumber(number float64) int { return cmp.Compare(number, v.number) }

// compareTime returns -1, 0 or 1 as a moment is before, within or after v's date.
func (v value) compareTime(seconds float64) int {
	switch {
	case seconds < v.start:
		return -1
	case seconds < v.end:
		return 0
	default:
		return 1
	}
}

func (v value) isNumber() bool { return !math.IsNaN(v.number) }
func (v value) isDate() bool   { return !math.IsNaN(v.start) }
