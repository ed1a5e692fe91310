package storage

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"
)

func (b *s3Bucket) List(ctx context.Context, prefix, after string) iter.Seq2[Object, error] {
	return listing(ctx, b.location, func(visit visitor) error {
		parent := prefix[:strings.LastIndexByte(prefix, '/')+1]
		if hasDotSegment(parent) || !reachesPast(prefix, after) {
			return nil
		}
		if !b.transport.isSeaweedFS.Load() {
			if err := b.listFlat(ctx, prefix, after, visit); !errors.Is(err, errTreeOrder) {
				return err
			}
		}
		return level(func(prefix string) ([]Object, error) { return b.readLevel(ctx, prefix) }).walk(prefix, after, visit)
	})
}

// errTreeOrder says that the server turned out to be SeaweedFS. It sorts folders
// by their bare names, so a/b comes before a.jpg, and must be read folder by folder.
var errTreeOrder = errors.New("the server lists in tree order")

// listFlat relies on the server's order, and resumes after a failure.
func (b *s3Bucket) listFlat(ctx context.Context, prefix, after string, visit visitor) (err error) {
	last := after
	for complete := false; !complete && err == nil; {
		err = b.call(ctx, func(ctx context.Context, client *minio.Core) error {
			from := last
			err := b.listFrom(ctx, client, prefix, from, func(object Object) error {
				if last == after && b.transport.isSeaweedFS.Load() {
					return errTreeOrder
				}
				if object.Key < last {
					return fmt.Errorf("the server listed %q after %q, out of order; SeaweedFS behind a proxy needs its Server header let through", object.Key, last)
				}
				last = object.Key
				return visit(object, nil)
			})
			complete = err == nil
			if last != from && !isFinal(err) {
				return nil // progress renews the retry budget
			}
			return err
		})
	}
	if err == nil && last == after && b.transport.isSeaweedFS.Load() {
		return errTreeOrder
	}
	return err
}

// listFrom makes one attempt at the objects that follow a key. An error of visit is final.
func (b *s3Bucket) listFrom(ctx context.Context, client *minio.Core, prefix, from string, visit func(Object) error) error {
	options := b.listOptions(prefix)
	options.Recursive = true
	if from != "" && strings.HasPrefix(from, prefix) { // some servers mishandle a start outside the prefix
		options.StartAfter = b.location.prefix() + from
	}
	for info := range client.ListObjectsIter(ctx, b.location.Bucket, options) {
		if info.Err != nil {
			return info.Err
		}
		key := strings.TrimPrefix(info.Key, b.location.prefix())
		if isMarker(key) || key == from {
			continue
		}
		if err := visit(describeObject(key, info)); err != nil {
			return final{err}
		}
	}
	return nil
}

// isMarker reports whether a key stands for a folder, or for the location itself.
func isMarker(key string) bool { return key == "" || strings.HasSuffix(key, "/") }

func (b *s3Bucket) readLevel(ctx context.Context, prefix string) (entries []Object, err error) {
	err = b.call(ctx, func(ctx context.Context, client *minio.Core) error {
		entries = nil
		for info := range client.ListObjectsIter(ctx, b.location.Bucket, b.listOptions(prefix)) {
			if info.Err != nil {
				return info.Err
			}
			key := strings.TrimPrefix(info.Key, b.location.prefix())
			if key != prefix || !isMarker(key) {
				entries = append(entries, describeObject(key, info))
			}
		}
		return ctx.Err()
	})
	return entries, err
}

func (b *s3Bucket) listOptions(prefix string) minio.ListObjectsOptions {
	options := minio.ListObjectsOptions{Prefix: b.location.prefix() + prefix, FetchOwner: new(false)}
	if b.config.RequesterPays {
		options.Set(payerHeader, payer)
	}
	return options
}

// holdsLiterally reports whether the server lists a key with its "." segments, as AWS
// does. Others drop them, and would serve one object under many keys.
func (b *s3Bucket) holdsLiterally(ctx context.Context, client *minio.Core, key string) (bool, error) {
	options := b.listOptions(key)
	options.Recursive = true
	options.MaxKeys = 1
	for info := range client.ListObjectsIter(ctx, b.location.Bucket, options) {
		if minio.ToErrorResponse(info.Err).StatusCode == http.StatusBadRequest {
			return false, nil
		}
		return info.Key == options.Prefix && !b.transport.isSeaweedFS.Load(), info.Err
	}
	return false, ctx.Err()
}
