// Package problem makes errors that are the caller's to fix. Their text names the
// cause and the fix; their kind picks the HTTP status and stops retries.
package problem

import (
	"errors"
	"fmt"
	"slices"
)

// The kinds of problem, for errors.Is.
var (
	ErrInvalid   = errors.New("invalid request")
	ErrNotFound  = errors.New("not found")
	ErrConflict  = errors.New("conflict")
	ErrForbidden = errors.New("forbidden")
	ErrBusy      = errors.New("too busy")
)

type problem struct {
	error
	kind error
}

func (p problem) Unwrap() []error { return []error{p.error, p.kind} }

// Invalid reports a request that can never succeed as it stands.
func Invalid(format string, args ...any) error {
	return problem{fmt.Errorf(format, args...), ErrInvalid}
}

// NotFound reports a collection, key or job that does not exist.
func NotFound(format string, args ...any) error {
	return problem{fmt.Errorf(format, args...), ErrNotFound}
}

// Conflict reports a request that the present state of things rules out.
func Conflict(format string, args ...any) error {
	return problem{fmt.Errorf(format, args...), ErrConflict}
}

// Forbidden reports a request for something that the caller may not reach.
func Forbidden(format string, args ...any) error {
	return problem{fmt.Errorf(format, args...), ErrForbidden}
}

// Busy reports a request that may succeed once the queue is shorter.
func Busy(format string, args ...any) error {
	return problem{fmt.Errorf(format, args...), ErrBusy}
}

// Is reports whether err is a problem of any kind.
func Is(err error) bool {
	kinds := []error{ErrInvalid, ErrNotFound, ErrConflict, ErrForbidden, ErrBusy}
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}
