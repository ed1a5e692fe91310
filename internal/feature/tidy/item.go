package tidy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// item is a file that has the same key in the source and in the place.
type item struct {
	Key    string `json:"key"`
	Bytes  int64  `json:"bytes"`
	Digest string `json:"digest"` // the first half of its SHA-256
}

// read describes a file as it now is.
func read(ctx context.Context, bucket storage.Bucket, key string) (item, error) {
	body, _, err := bucket.Open(ctx, key)
	if err != nil {
		return item{}, err
	}
	defer body.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, body)
	digest := index.Digest(sum.Sum(nil))
	return item{Key: key, Bytes: size, Digest: hex.EncodeToString(digest[:])}, err
}

func isGone(err error) bool {
	return errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrNoBucket)
}

// verify refuses, in the given words for the file, unless a bucket has it with these very bytes.
func (i item) verify(ctx context.Context, bucket storage.Bucket, subject string) error {
	now, err := read(ctx, bucket, i.Key)
	switch {
	case isGone(err):
		return refusal(subject + " is gone")
	case errors.Is(err, storage.ErrLink) || err == nil && now != i:
		return refusal(subject + " has changed")
	default:
		return err
	}
}

const errTaken = refusal("another file has its name there")

// move never overwrites. It completes a move that was cut short between copying and
// deleting, which leaves the same bytes in two files.
func (i item) move(ctx context.Context, from, to storage.Bucket) error {
	err := storage.Move(ctx, from, i.Key, to, i.Key)
	if !errors.Is(err, storage.ErrExists) {
		return err
	}
	if i.verify(ctx, to, "it") != nil || twoFiles(ctx, from, i.Key, to, i.Key) != nil {
		return errTaken
	}
	return from.Delete(ctx, i.Key)
}

// twoFiles refuses keys that lead to one file.
func twoFiles(ctx context.Context, bucket storage.Bucket, key string, otherBucket storage.Bucket, otherKey string) error {
	one, err := bucket.Identify(ctx, key)
	if err != nil {
		return err
	}
	other, err := otherBucket.Identify(ctx, otherKey)
	if err != nil {
		return err
	}
	if one.SameFile(other) {
		return refusal("it is the same file as " + otherKey)
	}
	return nil
}
