// Package attribute reads images' attributes, the built-in ones and the user's own, and
// filters rows by conditions on them.
package attribute

import (
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Limits on the user's attributes of one image.
const (
	MaxNameBytes  = 64
	MaxValueBytes = 1024
	MaxCount      = 64
)

// Values is one image's attributes, by name.
type Values map[string]string

// CheckName returns the name under which the user's attribute is stored.
func CheckName(given string) (string, error) {
	name := table.Fold(given)
	switch {
	case name == "" || len(name) > MaxNameBytes || strings.ContainsAny(name, operatorCharacters):
		return "", problem.Invalid("%q cannot name an attribute; use 1 to %d bytes, and none of = ! < >", given, MaxNameBytes)
	case isBuiltin(name) || name == "key" || name == "vector":
		return "", problem.Invalid("every image has %q already; give your attribute another name", name)
	default:
		return name, nil
	}
}

// Encode returns the stored form: each name and its value, in the order of the names,
// and each after a varint of its length. Empty values are left out.
func (v Values) Encode() (stored []byte) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if v[name] == "" {
			continue
		}
		for _, text := range []string{name, v[name]} {
			stored = append(binary.AppendUvarint(stored, uint64(len(text))), text...)
		}
	}
	return stored
}

// Decode undoes Encode.
func Decode(stored []byte) Values {
	values := Values{}
	for name, value := range pairs(stored) {
		values[string(name)] = string(value)
	}
	return values
}

func pairs(stored []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for rest := stored; len(rest) > 0; {
			var name, value []byte
			name, rest = cutText(rest)
			value, rest = cutText(rest)
			if !yield(name, value) {
				return
			}
		}
	}
}

func cutText(data []byte) (text, rest []byte) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return nil, nil
	}
	return data[size:][:length], data[size:][length:]
}

// Of returns all the attributes of one row.
func Of(ctx context.Context, snapshot *index.Snapshot, row int) (Values, error) {
	stored, err := snapshot.Signature(ctx, index.Attributes, row)
	if err != nil {
		return nil, err
	}
	values := Decode(stored)
	for _, b := range builtins {
		column, err := b.load(ctx, snapshot, row, row+1)
		if err != nil {
			return nil, err
		}
		if text := column.Text(0); text != "" {
			values[b.name] = text
		}
	}
	return values, nil
}

// Names lists the attributes of a snapshot: the built-in ones, and then the user's in order.
func Names(ctx context.Context, snapshot *index.Snapshot) ([]string, error) {
	own := map[string]bool{}
	err := eachStored(ctx, snapshot, index.Attributes, 0, snapshot.Len(), func(_ int, stored []byte) {
		for name := range pairs(stored) {
			if !own[string(name)] {
				own[string(name)] = true
			}
		}
	})
	return append(BuiltinNames(), slices.Sorted(maps.Keys(own))...), err
}

func eachStored(ctx context.Context, snapshot *index.Snapshot, column index.Column, from, to int, visit func(row int, stored []byte)) error {
	for span, err := range snapshot.Signatures(ctx, column, from, to) {
		if err != nil {
			return err
		}
		for i := range span.Len() {
			visit(span.First+i, span.At(i))
		}
	}
	return nil
}
