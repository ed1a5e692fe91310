package attribute

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Type is what all the values of an attribute are.
type Type int

// The types. Any value may be read as text.
const (
	Text Type = iota
	Number
	Time
)

// Column is one attribute of every row of a snapshot.
type Column struct {
	Name string
	Type Type

	// A built-in number or time, in seconds, is in numbers, with NaN for none.
	numbers []float64

	// Anything else has for each row a place in values, whose first stands for none.
	codes  []uint32
	values []value
}

// Load returns an attribute that is built in, or that some image has.
func Load(ctx context.Context, snapshot *index.Snapshot, name string) (*Column, error) {
	key := fmt.Sprintln("attribute", snapshot.Collection(), snapshot.Name, name)
	return index.CachedByWeight(ctx, snapshot.Index(), key, func() (column *Column, bytes int64, err error) {
		if at := findBuiltin(name); at >= 0 {
			column, err = builtins[at].load(ctx, snapshot, 0, snapshot.Len())
		} else {
			column, err = loadOwn(ctx, snapshot, name)
		}
		if err != nil {
			return nil, 0, err
		}
		return column, column.size(), nil
	})
}

func loadOwn(ctx context.Context, snapshot *index.Snapshot, name string) (*Column, error) {
	column := newTextColumn(name, snapshot.Len())
	err := eachStored(ctx, snapshot, index.Attributes, 0, snapshot.Len(), func(row int, stored []byte) {
		for storedName, text := range pairs(stored) {
			if string(storedName) == name {
				column.set(row, text)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	switch values := column.values[1:]; {
	case len(values) == 0:
		names, err := Names(ctx, snapshot)
		return nil, cmp.Or(err, problem.Invalid("no image of collection %s has the attribute %q; there are %s", snapshot.Collection(), name, strings.Join(names, ", ")))
	case !slices.ContainsFunc(values, func(v value) bool { return !v.isQuantity }):
		column.Type = Number
	case !slices.ContainsFunc(values, func(v value) bool { return math.IsNaN(v.start) || v.isQuantity }):
		column.Type = Time
	}
	return column.Column, nil
}

// Text returns a row's value, or "" if it has none.
func (c *Column) Text(row int) string {
	switch {
	case c.numbers == nil:
		return c.values[c.codes[row]].text
	case math.IsNaN(c.numbers[row]):
		return ""
	case c.Type == Time:
		return table.FormatTime(c.Time(row))
	default:
		return strconv.FormatFloat(c.numbers[row], 'f', -1, 64)
	}
}

// Number returns the value of a row that has one, in a column of that type.
func (c *Column) Number(row int) float64 {
	if c.numbers == nil {
		return c.values[c.codes[row]].number
	}
	return c.numbers[row]
}

// Time returns the value of a row that has one, in a column of that type.
func (c *Column) Time(row int) time.Time {
	if c.numbers == nil {
		return time.Unix(int64(c.values[c.codes[row]].start), 0).UTC()
	}
	return time.Unix(int64(c.numbers[row]), 0).UTC()
}

func (c *Column) size() int64 {
	const valueBytes = 64
	bytes := 8*len(c.numbers) + 4*len(c.codes)
	for _, v := range c.values {
		bytes += valueBytes + 2*len(v.text)
	}
	return int64(bytes)
}

// textColumn is a column of values that is being filled.
type textColumn struct {
	*Column
	codeOf map[string]uint32
}

func newTextColumn(name string, rows int) textColumn {
	return textColumn{&Column{Name: name, codes: make([]uint32, rows), values: []value{parseValue("")}}, map[string]uint32{"": 0}}
}

func (c textColumn) set(row int, text []byte) {
	code, known := c.codeOf[string(text)]
	if !known {
		v := parseValue(string(text))
		code = uint32(len(c.values))
		c.codeOf[v.text] = code
		c.values = append(c.values, v)
	}
	c.codes[row] = code
}
