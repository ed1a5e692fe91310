package attach

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method/embedding"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// calibrationSize is how many vectors tell the usual cosine of unrelated ones well enough.
const calibrationSize = 256

// Vectors visits the vectors of an import, and may reuse their memory.
type Vectors func(visit func(key string, vector []float32) error) error

func vectorsOf(request tasks.ImportRequest) Vectors {
	return func(visit func(key string, vector []float32) error) error {
		for i, key := range request.Keys {
			if err := visit(key, request.Vectors[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// Import gives images vectors: all of them or, after any error, none. With an error about
// unknown keys, the result lists them.
func (t Target) Import(ctx context.Context, options tasks.ImportOptions, vectors Vectors) (result tasks.ImportResult, _ error) {
	if err := measure.CheckImportedName(options.Method); err != nil {
		return result, err
	}
	batch := &encodedVectors{name: options.Method, maxBytes: t.Budget.WorkBytes()}
	err := t.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		return vectors(func(key string, vector []float32) error { return cmp.Or(ctx.Err(), batch.add(key, vector)) })
	})
	if err != nil {
		return result, cmp.Or(ctx.Err(), problem.Invalid("%w", err))
	}
	keys, err := batch.sortedKeys()
	if err != nil {
		return result, err
	}
	result.Dimensions = batch.dimensions
	err = t.publish(ctx, func(snapshot *index.Snapshot) (column index.Column, values []index.Value, err error) {
		if _, result.UnknownKeys, err = findRows(ctx, snapshot, keys); err != nil {
			return column, nil, err
		}
		switch unknown := result.UnknownKeys; {
		case len(unknown) == len(keys):
			return column, nil, unknownKeysError(ctx, snapshot, unknown, "")
		case len(unknown) > 0 && !options.SkipUnknown:
			return column, nil, unknownKeysError(ctx, snapshot, unknown, ", and --skip-unknown imports the rest")
		case options.Replace:
			return batch.replacing(ctx, snapshot)
		default:
			return batch.adding(ctx, snapshot)
		}
	})
	if err == nil {
		result.Imported = len(keys) - len(result.UnknownKeys)
	}
	return result, err
}

// encodedVectors is an import's vectors, as they are stored.
type encodedVectors struct {
	name     string
	maxBytes int64

	dimensions int
	encoder    *embedding.Method
	values     []index.Value
	bytes      int64
}

func (b *encodedVectors) add(key string, vector []float32) error {
	const valueBytes = 160 // beside its key and its data, in the lists that hold it
	if b.encoder == nil {
		b.dimensions = len(vector)
		m, err := measure.Imported(measure.ImportedColumn(b.name, embedding.Space{Dimensions: b.dimensions}), nil)
		if err != nil {
			return fmt.Errorf("%q: %w", key, err)
		}
		b.encoder = m.Method.(*embedding.Method)
	}
	signature, err := b.encoder.Encode(vector)
	if err != nil {
		return fmt.Errorf("%q: %w", key, err)
	}
	b.values = append(b.values, index.Value{Key: key, Data: signature})
	b.bytes += int64(valueBytes + len(key) + len(signature))
	if b.bytes > b.maxBytes {
		return problem.Invalid("only %d of these vectors fit in memory at once; import them in parts, or give nearset more with --memory", len(b.values)-1)
	}
	return nil
}

// sortedKeys also refuses a key that has two vectors.
func (b *encodedVectors) sortedKeys() (keys []string, _ error) {
	if len(b.values) == 0 {
		return nil, problem.Invalid("there are no vectors to import")
	}
	slices.SortFunc(b.values, func(a, b index.Value) int { return strings.Compare(a.Key, b.Key) })
	for i, value := range b.values {
		if i > 0 && value.Key == keys[i-1] {
			return nil, problem.Invalid("%q is given two vectors", value.Key)
		}
		keys = append(keys, value.Key)
	}
	return keys, nil
}

// adding keeps the vectors that other images have under the name.
func (b *encodedVectors) adding(ctx context.Context, snapshot *index.Snapshot) (index.Column, []index.Value, error) {
	old, exists := snapshot.Column(b.name)
	if !exists {
		return b.calibrated(nil), b.values, nil
	}
	if length := measure.SpaceOf(old).Dimensions; length != b.dimensions {
		return old, nil, problem.Invalid("these vectors have %d numbers, and those that %s has as %s have %d; use another name, or --replace",
			b.dimensions, snapshot.Collection(), b.name, length)
	}
	// Scores stay as they are, unless the new vectors are a tenth or more of all.
	const smallShare = 10
	var kept [][]byte
	for span, err := range snapshot.Signatures(ctx, old, 0, snapshot.Len()) {
		if err != nil || len(kept) > max(calibrationSize, smallShare*len(b.values)) {
			return old, b.values, err
		}
		for i := range span.Len() {
			kept = append(kept, span.At(i))
		}
	}
	return b.calibrated(kept), b.values, nil
}

// replacing drops them.
func (b *encodedVectors) replacing(ctx context.Context, snapshot *index.Snapshot) (index.Column, []index.Value, error) {
	keys, err := snapshot.Keys(ctx, 0, snapshot.Len())
	removals := make([]index.Value, 0, len(keys)+len(b.values))
	for _, key := range keys {
		removals = append(removals, index.Value{Key: key})
	}
	return b.calibrated(nil), append(removals, b.values...), err // of two values for a key, the later holds
}

// calibrated returns the column of the new vectors and some others.
func (b *encodedVectors) calibrated(signatures [][]byte) index.Column {
	for _, value := range b.values {
		signatures = append(signatures, value.Data)
	}
	sample := make([][]float32, min(len(signatures), 4*calibrationSize))
	for i := range sample {
		sample[i] = b.encoder.Vector(signatures[i*len(signatures)/len(sample)])
	}
	return measure.ImportedColumn(b.name, embedding.Calibrate(sample))
}
