package storage

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"time"
)

// A call gives up after nine quick failures, such as 503s, or after three that
// are slow or hopeless: stalls and failures to connect.
const (
	retryBudget = 9
	heavyCost   = 3
	firstPause  = 20 * time.Millisecond
	longPause   = time.Second
)

// firstStallTimeout is how long a server may stay silent. It doubles after each
// stall, so that a server which is merely slow still gets to answer.
const firstStallTimeout = 5 * time.Second

// For this many times its stall timeout, five minutes, a call that is told to slow down only waits.
const throttledTimeouts = 60

type stallTimeoutKey struct{}

func stallTimeout(ctx context.Context) time.Duration {
	if d, ok := ctx.Value(stallTimeoutKey{}).(time.Duration); ok {
		return d
	}
	return firstStallTimeout
}

// final marks an error that another attempt would only repeat.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

func isFinal(err error) bool {
	_, ok := errors.AsType[final](err)
	return ok
}

// retry calls attempt until it succeeds, fails finally or has used up the budget.
func retry(ctx context.Context, attempt func(context.Context) error) error {
	began := time.Now()
	for spent, pause := 0, firstPause; ; pause = min(2*pause, longPause) {
		err := attempt(ctx)
		switch {
		case err == nil || isFinal(err):
			return err
		case errors.Is(err, errSlowDown) && time.Since(began) < throttledTimeouts*stallTimeout(ctx):
		case errors.Is(err, errStalled):
			ctx = context.WithValue(ctx, stallTimeoutKey{}, 2*stallTimeout(ctx))
			spent += heavyCost
		case isUnreachable(err):
			spent += heavyCost
		default:
			spent++
		}
		if spent >= retryBudget {
			return err
		}
		if err := sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func isUnreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}
