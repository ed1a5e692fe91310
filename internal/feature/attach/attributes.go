package attach

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// SetAttributes lays the given attributes over those that the images have.
func (t Target) SetAttributes(ctx context.Context, request tasks.AttributesRequest) (result tasks.AttributesResult, _ error) {
	given, err := standardised(request)
	if err != nil {
		return result, err
	}
	err = t.publish(ctx, func(snapshot *index.Snapshot) (_ index.Column, values []index.Value, _ error) {
		byKey := maps.Clone(given)
		rowOf, unknown, err := findTyped(ctx, snapshot, byKey)
		if err == nil && len(rowOf) == 0 {
			err = unknownKeysError(ctx, snapshot, unknown, "")
		}
		if err != nil {
			return index.Attributes, nil, err
		}
		result = tasks.AttributesResult{Set: len(rowOf), UnknownKeys: unknown}
		values, err = merged(ctx, snapshot, rowOf, byKey)
		return index.Attributes, values, err
	})
	return result, err
}

// findTyped is findRows for keys as people type them. Values whose key is spelled in another
// way than the image's are added under the image's.
func findTyped(ctx context.Context, snapshot *index.Snapshot, byKey map[string]attribute.Values) (rowOf map[string]int, unknown []string, _ error) {
	rowOf, unknown, err := findRows(ctx, snapshot, slices.Sorted(maps.Keys(byKey)))
	if err != nil {
		return nil, nil, err
	}
	var spellings []string
	for _, typed := range unknown {
		spellings = append(spellings, table.KeySpellings(typed)...)
	}
	if len(spellings) == 0 {
		return rowOf, unknown, nil
	}
	slices.Sort(spellings)
	rowOfSpelling, _, err := findRows(ctx, snapshot, slices.Compact(spellings))
	if err != nil {
		return nil, nil, err
	}
	typedAs, unknown := table.MatchKeys(unknown, func(key string) bool {
		_, isImage := rowOfSpelling[key]
		_, isNamed := rowOf[key]
		return isImage && !isNamed
	})
	for key, typed := range typedAs {
		rowOf[key] = rowOfSpelling[key]
		byKey[key] = byKey[typed]
	}
	return rowOf, unknown, nil
}

// standardised checks the names and values, and returns them as they are stored.
func standardised(request tasks.AttributesRequest) (map[string]attribute.Values, error) {
	byKey := make(map[string]attribute.Values, len(request.ByKey))
	storedNames := map[string]string{}
	for key, given := range request.ByKey {
		values := make(attribute.Values, len(given))
		for givenName, text := range given {
			name, known := storedNames[givenName]
			if !known {
				var err error
				if name, err = attribute.CheckName(givenName); err != nil {
					return nil, err
				}
				storedNames[givenName] = name
			}
			if _, repeated := values[name]; repeated {
				return nil, problem.Invalid("%q is given %q twice, in two spellings", key, name)
			}
			if len(text) > attribute.MaxValueBytes {
				return nil, problem.Invalid("the %s of %q is over the limit of %d bytes", name, key, attribute.MaxValueBytes)
			}
			values[name] = norm.NFC.String(strings.TrimSpace(text))
		}
		byKey[key] = values
	}
	return byKey, request.Validate()
}

func merged(ctx context.Context, snapshot *index.Snapshot, rowOf map[string]int, given map[string]attribute.Values) ([]index.Value, error) {
	keys := slices.Sorted(maps.Keys(rowOf))
	rows := make([]int, len(keys))
	for i, key := range keys {
		rows[i] = rowOf[key]
	}
	stored, err := snapshot.SignaturesAt(ctx, index.Attributes, rows)
	if err != nil {
		return nil, err
	}
	values := make([]index.Value, len(keys))
	for i, key := range keys {
		all := attribute.Decode(stored[i])
		maps.Copy(all, given[key])
		maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
		if len(all) > attribute.MaxCount {
			return nil, problem.Invalid("%q would have %d attributes, over the limit of %d", key, len(all), attribute.MaxCount)
		}
		values[i] = index.Value{Key: key, Data: all.Encode()}
	}
	return values, nil
}

// ImageAttributes is all that a filter can test of one image.
type ImageAttributes struct {
	Key        string            `json:"key"`
	Attributes map[string]string `json:"attributes" doc:"The built-in ones and the user's own, by name."`
}

// AttributesOf returns the attributes of a key.
func AttributesOf(ctx context.Context, x index.Index, key string) (ImageAttributes, error) {
	return index.Read(ctx, x, func(snapshot *index.Snapshot) (ImageAttributes, error) {
		row, err := snapshot.Find(ctx, key)
		if err != nil {
			return ImageAttributes{}, err
		}
		values, err := attribute.Of(ctx, snapshot, row)
		return ImageAttributes{Key: key, Attributes: values}, err
	})
}
