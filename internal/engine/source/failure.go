package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/storage"
)

// mostReads is how often an object may fail, each time after storage's own retries, while others
// can be read. Giving up leaves it out of the job and of a model's sample, so a few bad seconds must not.
const mostReads = 4

func tooLarge() *Unusable {
	return &Unusable{Reason: "the file is over the limit of " + humanize.IBytes(picture.MaxBytes)}
}

// read returns an object's bytes. A failure that is the object's own is an *Unusable.
func (s Source) read(ctx context.Context, key string) ([]byte, storage.Object, error) {
	if strings.HasSuffix(key, "/") {
		return nil, storage.Object{}, s.unreadableFolder(ctx, key)
	}
	for reads := 1; ; reads++ {
		data, now, err := storage.ReadAll(ctx, s.bucket, key, picture.MaxBytes)
		switch {
		case err == nil:
			return data, now, nil
		case errors.Is(err, storage.ErrTooLarge):
			return nil, now, tooLarge()
		case errors.Is(err, storage.ErrLink):
			return nil, now, &Unusable{Reason: storage.ErrLink.Error()}
		case errors.Is(err, storage.ErrUnsafeKey):
			return nil, now, &Unusable{Reason: storage.ErrUnsafeKey.Error() + "; rename it"}
		case errors.Is(err, storage.ErrNotFound):
			return nil, now, s.missing(ctx, key)
		case isRefusal(err):
			return nil, now, unreadable(err)
		case !s.readsOthers(ctx, key):
			return nil, now, fmt.Errorf("fetch %q from the source: %w", key, err)
		case reads == mostReads:
			return nil, now, unreadable(err)
		}
	}
}

// Refuses reports whether an object is there, but may not be read now. It asks for one byte.
func (s Source) Refuses(ctx context.Context, key string) bool {
	_, err := storage.ReadRange(ctx, s.bucket, key, 0, 1)
	return isRefusal(err)
}

func isRefusal(err error) bool {
	return errors.Is(err, storage.ErrDenied) || errors.Is(err, storage.ErrRefused)
}

// unreadable describes an object that is there, but cannot be read now.
func unreadable(err error) *Unusable {
	code := storage.Code(err)
	failure, inFolder := errors.AsType[*fs.PathError](err)
	cause := "the server fails to send it"
	switch {
	case code == "InvalidObjectState":
		cause = "it is archived, and must be restored"
	case errors.Is(err, storage.ErrDenied):
		cause = "reading it is not permitted"
	case errors.Is(err, storage.ErrRefused):
		cause = "the server refuses it"
	case inFolder:
		cause = failure.Err.Error()
	}
	if code != "" {
		cause += " (" + code + ")"
	}
	return &Unusable{Reason: "it cannot be read now: " + cause, Passing: true, Denied: true}
}

func (s Source) unreadableFolder(ctx context.Context, prefix string) *Unusable {
	for _, err := range s.bucket.List(ctx, prefix, "") {
		if err != nil {
			return unreadable(err)
		}
		break
	}
	return &Unusable{Reason: "it could not be listed a moment ago", Passing: true}
}

// missing says why an object was not found.
func (s Source) missing(ctx context.Context, key string) error {
	listed, err := lists(ctx, s.bucket, key)
	if err != nil {
		return sourceFault(err)
	}
	if listed {
		return &Unusable{Reason: "it is listed, but not found under that name; rename it", Passing: true}
	}
	return &Unusable{Reason: "it has vanished from the source", Passing: true}
}

// lists reports whether a bucket's listing has a key.
func lists(ctx context.Context, bucket storage.Bucket, key string) (bool, error) {
	for object, err := range bucket.List(ctx, key, "") {
		return object.Key == key, err
	}
	return false, nil
}

// readsOthers reports whether some other object can be read, which tells one object's
// failure from an outage.
func (s Source) readsOthers(ctx context.Context, failed string) bool {
	const mostFailures, mostListed = 2, 100
	failures := 0
	listed := 0
	for object, err := range s.bucket.List(ctx, "", "") {
		listed++
		if failures == mostFailures || listed > mostListed {
			break
		}
		if err != nil || object.Key == failed || object.Size == 0 {
			continue
		}
		if _, err = storage.ReadRange(ctx, s.bucket, object.Key, 0, 1); err == nil {
			return true
		}
		if !isRefusal(err) && !errors.Is(err, storage.ErrLink) {
			failures++
		}
	}
	return false
}
