package storage

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
)

// errStopped unwinds a listing whose consumer has left its loop.
var errStopped = errors.New("listing stopped")

// A visitor takes an object, or a *FolderError in the place of a subfolder's objects.
type visitor func(Object, error) error

// listing turns a function that visits objects into the iterator of Bucket.List.
func listing(ctx context.Context, location Location, list func(visit visitor) error) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		err := list(func(object Object, unreadable error) error {
			if !yield(object, location.failure("", unreadable)) {
				return final{errStopped}
			}
			return ctx.Err()
		})
		if errors.Is(err, errStopped) {
			return
		}
		// A cancelled listing can look complete to the back end.
		if err = cmp.Or(ctx.Err(), err); err != nil {
			yield(Object{}, location.failure("", err))
		}
	}
}

// A level returns, in any order, the objects and subfolders of one folder whose
// keys start with prefix. A subfolder's key ends in "/".
type level func(prefix string) ([]Object, error)

// walk visits a tree in byte order, holding one folder per depth in memory.
func (read level) walk(prefix, after string, visit visitor) error {
	entries, err := read(prefix)
	if _, unreadable := errors.AsType[*FolderError](err); unreadable {
		return visit(Object{}, err)
	}
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	for _, entry := range entries {
		switch isFolder := strings.HasSuffix(entry.Key, "/"); {
		case isFolder && reachesPast(entry.Key, after):
			err = read.walk(entry.Key, after, visit)
		case !isFolder && entry.Key > after:
			err = visit(entry, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reachesPast reports whether some key that starts with prefix sorts after the given one.
func reachesPast(prefix, after string) bool {
	return prefix > after || strings.HasPrefix(after, prefix)
}
