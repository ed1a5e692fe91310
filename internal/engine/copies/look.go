// Package copies holds what the features that deal in copies share: the search of the
// fingerprints' inverted lists, the close look at two files, and the memory of such looks.
package copies

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/closelook"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Look is how a file b compares with a file a, in its pixels and in its metadata.
type Look struct {
	closelook.Verdict

	A Traits `json:"a,omitzero"`
	B Traits `json:"b,omitzero"`
}

// Traits is what a look learns of one file besides its pixels.
type Traits struct {
	Damaged  bool             `json:"damaged,omitempty"`
	Captured bool             `json:"captured,omitempty"` // it has a camera's metadata
	Lacks    picture.Metadata `json:"lacks,omitempty"`    // of the other file's
}

// Reversed returns the look at the same files in the other order.
func (l Look) Reversed() Look { return Look{Verdict: l.Verdict.Reversed(), A: l.B, B: l.A} }

// Holds reports whether a has all that b has, so that removing b loses nothing.
func (l Look) Holds() bool {
	return l.Relation == closelook.Copy && l.AHoldsB && l.A.Lacks == 0 && !l.A.Damaged
}

// Named returns the relation as users see it, or "" for unrelated files.
func (l Look) Named() tasks.Relation {
	switch l.Relation {
	case closelook.Copy:
		return tasks.RelationCopy
	case closelook.Edited:
		return tasks.RelationEdited
	case closelook.Similar:
		return tasks.RelationSimilar
	default:
		return ""
	}
}

// File is an indexed file of a source.
type File struct {
	Source string       `json:"source"`
	Key    string       `json:"key"`
	Bytes  int64        `json:"bytes"`
	Digest index.Digest `json:"digest"`
}

// Fetch calls use with the file's bytes, unless they have changed since it was indexed.
func (f File) Fetch(ctx context.Context, loader *source.Loader, use func(ctx context.Context, data []byte) error) error {
	src, err := loader.Open(ctx, f.Source)
	if err != nil {
		return err
	}
	used := false
	err = src.Fetch(ctx, source.Object{Key: f.Key, Size: f.Bytes}, func(ctx context.Context, data []byte, _ source.Object) error {
		if index.DigestOf(data) != f.Digest {
			return &source.Unusable{Passing: true, Reason: "it has changed since it was indexed"}
		}
		used = true
		return use(ctx, data)
	})
	if err != nil && !used {
		return fmt.Errorf("%s: %w", f.Key, err)
	}
	return err
}

// LookAt fetches two files and compares them. placement, unless it is nil, takes the places of
// the file with the lower digest to the other.
func LookAt(ctx context.Context, loader *source.Loader, a, b File, placement *plane.Projection) (look Look, err error) {
	if InReverse(index.Pair{a.Digest, b.Digest}) { // so that a remembered look equals a new one
		look, err = LookAt(ctx, loader, b, a, placement)
		return look.Reversed(), err
	}
	return withBoth(ctx, loader, a, b, func(ctx context.Context, first, second []byte) (Look, error) {
		return Compare(ctx, loader, first, second, placement)
	})
}

// Locate fetches two files, and finds where they differ.
func Locate(ctx context.Context, loader *source.Loader, a, b File) (closelook.Located, error) {
	return withBoth(ctx, loader, a, b, func(ctx context.Context, first, second []byte) (closelook.Located, error) {
		return examine(ctx, loader, first, second, closelook.Locate)
	})
}

func withBoth[T any](ctx context.Context, loader *source.Loader, a, b File, use func(ctx context.Context, first, second []byte) (T, error)) (result T, err error) {
	err = a.Fetch(ctx, loader, func(ctx context.Context, first []byte) error {
		return b.Fetch(ctx, loader, func(ctx context.Context, second []byte) (err error) {
			if result, err = use(ctx, first, second); err != nil {
				return fmt.Errorf("%s and %s: %w", a.Key, b.Key, err)
			}
			return nil
		})
	})
	return result, err
}

// Compare takes a close look at two files. placement takes the places of the first to
// the second, or is nil if that is not known.
func Compare(ctx context.Context, loader *source.Loader, first, second []byte, placement *plane.Projection) (Look, error) {
	return examine(ctx, loader, first, second, func(a, b *picture.File) (Look, error) {
		verdict, err := closelook.Compare(a, b, placement)
		return Look{Verdict: verdict, A: traitsOf(a, b), B: traitsOf(b, a)}, err
	})
}

// examine opens two files for a close look, within the process's budget.
func examine[T any](ctx context.Context, loader *source.Loader, first, second []byte, look func(a, b *picture.File) (T, error)) (none T, _ error) {
	a, errA := picture.Open(first)
	b, errB := picture.Open(second)
	if err := errors.Join(errA, errB); err != nil {
		return none, &source.Unusable{Reason: err.Error()}
	}
	memory := closelook.Memory(a, b)
	if memory > loader.Budget.WorkBytes() {
		return none, &source.Unusable{Passing: true, Reason: fmt.Sprintf("comparing them takes %s; give nearset twice that with --memory", humanize.IBytes(uint64(memory)))}
	}
	return source.Isolate(ctx, loader, memory, func(context.Context) (T, error) {
		defer a.Close()
		defer b.Close()
		result, err := look(a, b)
		if err != nil {
			return none, &source.Unusable{Reason: err.Error()}
		}
		return result, nil
	})
}

func traitsOf(f, other *picture.File) Traits {
	facts := f.Facts()
	return Traits{Damaged: facts.Damaged, Captured: facts.Carries&(picture.CaptureTime|picture.CaptureData) != 0, Lacks: f.Lacks(other)}
}

// IsUnusable reports whether a look failed because of one of its files, and so is no
// reason to stop taking others.
func IsUnusable(err error) bool {
	_, unusable := errors.AsType[*source.Unusable](err)
	return unusable
}
