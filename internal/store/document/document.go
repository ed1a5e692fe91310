// Package document stores JSON documents with a format version and a checksum.
package document

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/storage"
)

// Format is the version of the stored format that this program writes, and the
// newest that it reads.
const Format = 2

// MaxSize is the most that is read of any one stored object.
const MaxSize = 2 << 30

// ErrNewer says that a stored object is in a later format. It must be left as it is.
var ErrNewer = errors.New("upgrade nearset")

// DamagedError names a stored object that is not what was written.
type DamagedError struct {
	Key   string
	Cause string
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("the stored object %s is damaged (%s); reindex the collection to repair it", e.Key, e.Cause)
}

// Unwrap makes damage a conflict with the store's state, which no retry clears.
func (e *DamagedError) Unwrap() error { return problem.Conflict("damaged") }

type envelope struct {
	Format int             `json:"format"`
	SHA256 string          `json:"sha256"`
	Body   json.RawMessage `json:"body"`
}

// Sum returns the SHA-256 of data in hexadecimal.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Write stores document under key.
func Write[T any](ctx context.Context, store storage.Bucket, key string, document T) error {
	body, err := json.Marshal(document)
	if err != nil {
		return err
	}
	sealed, err := json.Marshal(envelope{Format: Format, SHA256: Sum(body), Body: body})
	if err != nil {
		return err
	}
	return storage.WriteAll(ctx, store, key, sealed)
}

// Read returns the document under key, or a *DamagedError.
func Read[T any](ctx context.Context, store storage.Bucket, key string) (document T, err error) {
	data, _, err := storage.ReadAll(ctx, store, key, MaxSize)
	if err != nil {
		return document, err
	}
	var sealed envelope
	switch err := json.Unmarshal(data, &sealed); {
	case sealed.Format > Format: // even if its other fields have changed their types
		return document, problem.Conflict("%s is in format %d, and this nearset reads up to format %d; %w", key, sealed.Format, Format, ErrNewer)
	case err != nil:
		return document, &DamagedError{Key: key, Cause: "it is not JSON"}
	case sealed.SHA256 != Sum(sealed.Body):
		return document, &DamagedError{Key: key, Cause: "its checksum does not match"}
	}
	if err := json.Unmarshal(sealed.Body, &document); err != nil {
		return document, &DamagedError{Key: key, Cause: err.Error()}
	}
	return document, nil
}
