// Package storage reads and writes objects in an S3 bucket or a local folder,
// through one interface that behaves alike on both.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"
)

// Object describes one stored object.
type Object struct {
	// Key is the path below the bucket's location, with "/" between its segments.
	Key  string
	Size int64
	// Version is opaque. It changes whenever the content does, and sometimes when it does not.
	Version string
	// Content is like Version, but stays the same when a file is renamed or its Access
	// changes. So it misses an edit in place that restores the modification time.
	Content string
	// Access changes with a file's mode, owner and number of names. It is 0 in S3.
	Access   uint32
	Modified time.Time
}

// The causes of failure that callers tell apart with errors.Is. Trying again
// cures none of them.
var (
	ErrNotFound    = errors.New("no such object")
	ErrDenied      = errors.New("access denied")
	ErrNoBucket    = errors.New("no such bucket or folder")
	ErrCredentials = errors.New("bad credentials")
	ErrFull        = errors.New("no space left")
	ErrTooLarge    = errors.New("too large")
	ErrLink        = errors.New("it is a symbolic link, and links are not followed")
	ErrRefused     = errors.New("the request was refused")
	ErrRange       = errors.New("it ends before the bytes that were asked for")
	ErrExists      = errors.New("it exists already")
	ErrUnsafeKey   = errors.New(`its key has a ".." segment, which could lead outside`)
)

// FolderError is what a listing yields for a subfolder that cannot be read.
type FolderError struct {
	Prefix string // ends in "/"
	Err    error
}

func (e *FolderError) Error() string {
	return fmt.Sprintf("folder %q: %v", strings.TrimSuffix(e.Prefix, "/"), e.Err)
}

func (e *FolderError) Unwrap() error { return e.Err }

// A Bucket holds the objects below one Location. It is safe for concurrent use,
// and every call is safe to repeat. No key reaches outside the location: one
// with a ".." segment is never found. One with a "." segment is found only where a
// server lists that very key. Neither can be written.
type Bucket interface {
	// List streams the objects whose keys start with prefix and sort after the
	// key after, at any depth, in byte order. A listing that is not complete,
	// for whatever reason, yields an error. It goes on only after a *FolderError.
	List(ctx context.Context, prefix, after string) iter.Seq2[Object, error]

	// Stat describes an object without reading it.
	Stat(ctx context.Context, key string) (Object, error)

	// Open starts reading an object, and describes the version being read. The
	// caller closes the reader. ReadAll also recovers from a read that breaks off.
	Open(ctx context.Context, key string) (io.ReadCloser, Object, error)

	// OpenRange starts reading length bytes, at least one, from offset on. An object
	// that ends before them gives ErrRange. ReadRange is to it what ReadAll is to Open.
	OpenRange(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error)

	// Identify is Stat that also says which file or object the key leads to.
	Identify(ctx context.Context, key string) (Identity, error)

	// Put stores all of content, which must be size bytes long. Readers see the
	// old object or the new one, whole, and the new one is durable on return.
	Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error

	// Delete removes an object. An absent one is no error.
	Delete(ctx context.Context, key string) error

	Location() Location
}

// Open returns the bucket at a location without contacting or changing it. S3
// is configured by S3ConfigFromEnv.
func Open(location Location) (Bucket, error) { return open(location, S3ConfigFromEnv) }

// Create is Open for nearset's store. It makes a missing folder, for its owner alone,
// but never an S3 bucket. In S3, the NEARSET_STORE_* variables come before the AWS_* ones.
func Create(location Location) (Bucket, error) {
	if location.Bucket == "" {
		if err := (folder{location.Path}).prepare(); err != nil {
			return nil, err
		}
	}
	return open(location, storeConfigFromEnv)
}

func open(location Location, configure func() (S3Config, error)) (Bucket, error) {
	if location.Bucket == "" {
		return folder{location.Path}, nil
	}
	config, err := configure()
	if err != nil {
		return nil, err
	}
	return config.Open(location)
}

// Check reports, in one line with the cause and the fix, why a bucket cannot be listed.
func Check(ctx context.Context, b Bucket) error {
	const (
		timeout      = 10 * time.Second
		absentPrefix = ".nearset-check" // keeps the answer short
	)
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, err := range b.List(bounded, absentPrefix, "") {
		if err != nil && bounded.Err() != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: no answer in %s; check the network and AWS_ENDPOINT_URL", b.Location(), timeout)
		}
		if errors.Is(err, ErrRefused) {
			return fmt.Errorf("%w; check that AWS_ENDPOINT_URL names an S3 API, and AWS_REGION", err)
		}
		return err
	}
	return nil
}
