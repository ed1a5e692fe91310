package job

import (
	"errors"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// errorKinds are the errors that errors.Is still finds after a trip through Redis or the store.
var errorKinds = map[string]error{
	"invalid":         problem.ErrInvalid,
	"not_found":       problem.ErrNotFound,
	"conflict":        problem.ErrConflict,
	"forbidden":       problem.ErrForbidden,
	"busy":            problem.ErrBusy,
	"no_object":       storage.ErrNotFound,
	"no_bucket":       storage.ErrNoBucket,
	"access_denied":   storage.ErrDenied,
	"bad_credentials": storage.ErrCredentials,
	"store_full":      storage.ErrFull,
	"too_large":       storage.ErrTooLarge,
	"newer_format":    document.ErrNewer,
}

// Failure is an error in a form that can be sent to another process.
type Failure struct {
	Message string                 `json:"error"`
	Kinds   []string               `json:"kinds,omitempty"`
	Damage  *document.DamagedError `json:"damage,omitempty"`
}

// FailureOf keeps an error's text and its kinds.
func FailureOf(err error) Failure {
	failure := Failure{Message: err.Error()}
	failure.Damage, _ = errors.AsType[*document.DamagedError](err)
	for name, kind := range errorKinds {
		if errors.Is(err, kind) {
			failure.Kinds = append(failure.Kinds, name)
		}
	}
	slices.Sort(failure.Kinds)
	return failure
}

// Err is the inverse of FailureOf.
func (f Failure) Err() error {
	err := &receivedError{message: f.Message}
	if f.Damage != nil {
		err.kinds = append(err.kinds, f.Damage)
	}
	for _, name := range f.Kinds {
		if kind, ok := errorKinds[name]; ok {
			err.kinds = append(err.kinds, kind)
		}
	}
	return err
}

type receivedError struct {
	message string
	kinds   []error
}

func (e *receivedError) Error() string   { return e.message }
func (e *receivedError) Unwrap() []error { return e.kinds }
