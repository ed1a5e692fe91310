package attribute

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/table"
)

const operatorCharacters = "=!<>"

var (
	conditionSyntax = regexp.MustCompile(`(?s)^([^=!<>]+)(!=|<=|>=|==?|<|>)([^=<>].*)?$`)

	// alternative is the text up to a comma that no backslash escapes.
	alternative = regexp.MustCompile(`(?s)((?:\\,|[^,])*),`)
)

// formatNames gives a format's name for its other extensions.
var formatNames = map[string]string{"jpg": "jpeg", "tif": "tiff", "heif": "heic"}

// condition is a test of one attribute.
type condition struct {
	text     string // as it was given
	name     string
	operator string
	wanted   []value // of which = needs one, and != none
}

func parseCondition(text string) (c condition, _ error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil {
		return c, problem.Invalid("%q is not a condition; write name=value, or use !=, <, <=, > or >=", text)
	}
	c = condition{text: text, name: table.Fold(parts[1]), operator: strings.Replace(parts[2], "==", "=", 1)}
	if strings.HasSuffix(text, `\`) {
		return c, problem.Invalid("%q ends in a backslash", text)
	}
	for _, match := range alternative.FindAllStringSubmatch(parts[3]+",", -1) {
		c.wanted = append(c.wanted, parseValue(c.standardise(strings.ReplaceAll(strings.TrimSpace(match[1]), `\,`, ","))))
	}
	if c.orders() && (len(c.wanted) != 1 || !c.wanted[0].isNumber() && !c.wanted[0].isDate()) {
		return c, problem.Invalid("in %q, %s needs one number, such as 1.5, or one date, such as 2024-12-31", text, c.operator)
	}
	if at := findBuiltin(c.name); at >= 0 {
		return c, c.checkType(builtins[at].valueType)
	}
	return c, nil
}

// standardise lets a condition say format=jpg and bytes>2MB.
func (c condition) standardise(text string) string {
	if c.name == "format" {
		return cmp.Or(formatNames[strings.ToLower(text)], text)
	}
	if bytes, err := humanize.ParseBytes(text); c.name == "bytes" && err == nil {
		return strconv.FormatUint(bytes, 10)
	}
	return text
}

// checkType refuses what no value of a type could be compared with.
func (c condition) checkType(valueType Type) error {
	for _, wanted := range c.wanted {
		switch {
		case wanted.text == "":
		case valueType == Number && !wanted.isNumber():
			return problem.Invalid("in %q, %s is a number", c.text, c.name)
		case valueType == Time && !wanted.isDate():
			return problem.Invalid("in %q, %s is a date, such as 2024, 2024-12 or 2024-12-31", c.text, c.name)
		}
	}
	return nil
}

func (c condition) orders() bool { return c.operator != "=" && c.operator != "!=" }

// accepts reports whether an ordering operator holds of a value that is below (-1), at
// or above the wanted one.
func (c condition) accepts(order int) bool {
	switch {
	case order == 0:
		return len(c.operator) == len("<=")
	case order < 0:
		return c.operator[0] == '<'
	default:
		return c.operator[0] == '>'
	}
}

// interval is the numbers from low to high, with both.
type interval struct{ low, high float64 }

// intervals returns the built-in numbers or times that pass. Of != they are those that fail.
func (c condition) intervals(valueType Type) (intervals []interval) {
	infinity := math.Inf(1)
	for _, wanted := range c.wanted {
		equal := interval{wanted.number, wanted.number} // which holds nothing, if they are NaN
		if valueType == Time {
			equal = interval{wanted.start, math.Nextafter(wanted.end, -infinity)}
		}
		switch c.operator {
		case "<":
			intervals = append(intervals, interval{-infinity, math.Nextafter(equal.low, -infinity)})
		case "<=":
			intervals = append(intervals, interval{-infinity, equal.high})
		case ">":
			intervals = append(intervals, interval{math.Nextafter(equal.high, infinity), infinity})
		case ">=":
			intervals = append(intervals, interval{equal.low, infinity})
		default:
			intervals = append(intervals, equal)
		}
	}
	return intervals
}

// wantsNone reports whether one of the wanted values is the empty one.
func (c condition) wantsNone() bool {
	return slices.ContainsFunc(c.wanted, func(wanted value) bool { return wanted.text == "" })
}

// holdsOf tests a value that is not a built-in number or time. It fails if it would have to guess an order.
func (c condition) holdsOf(v value) (bool, error) {
	if !c.orders() {
		return slices.ContainsFunc(c.wanted, v.matches) == (c.operator == "="), nil
	}
	switch wanted := c.wanted[0]; {
	case table.IsMissing(v.folded):
		return false, nil
	case v.isNumber() && wanted.isNumber():
		return c.accepts(wanted.compareNumber(v.number)), nil
	case v.isDate() && wanted.isDate():
		return c.accepts(wanted.compareTime(v.start)), nil
	default:
		return false, problem.Invalid("%q cannot be tested, since an image's %s is %q; an order needs all numbers, or all dates like 2024-12-31", c.text, c.name, v.text)
	}
}

func (v value) matches(wanted value) bool {
	switch {
	case v.isQuantity && wanted.isQuantity:
		return v.number == wanted.number
	case v.isDate() && !v.isNumber() && wanted.isDate():
		return wanted.compareTime(v.start) == 0
	default:
		return v.folded == wanted.folded
	}
}
