package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

// scope owns the servers and folders of a case. It is as much of a testing.TB as
// testenv and harness use.
type scope struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
}

// failure unwinds a case, as a test's Fatal does.
type failure struct{ error }

// within runs work in a new scope, cleans up, and returns what made it fail.
func within(ctx context.Context, work func(*scope)) (err error) {
	s := &scope{ctx: ctx}
	defer func() {
		cause := recover()
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
		if failed, ok := cause.(failure); ok {
			err = failed.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	work(s)
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func require(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

func (*scope) Helper()                           {}
func (*scope) Fatal(args ...any)                 { check(errors.New(fmt.Sprint(args...))) }
func (*scope) Fatalf(format string, args ...any) { require(false, format, args...) }
func (*scope) Skipf(format string, args ...any)  { require(false, format, args...) }
func (s *scope) Context() context.Context        { return s.ctx }
func (s *scope) Cleanup(cleanup func())          { s.cleanups = append(s.cleanups, cleanup) }

func (s *scope) TempDir() string {
	folder := must(os.MkdirTemp("", "nearset-bench-"))
	s.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// Setenv restores nothing: a case sets what it needs, and child processes inherit none of it.
func (*scope) Setenv(name, value string) { check(os.Setenv(name, value)) }

func (s *scope) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
		check(s.ctx.Err())
	}
}

// await polls until something has happened.
func (s *scope) await(what string, happened func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !happened(); s.sleep(20 * time.Millisecond) {
		require(time.Now().Before(deadline), "waited in vain for %s", what)
	}
}
