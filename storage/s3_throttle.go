package storage

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// errSlowDown is a server's request for fewer requests.
var errSlowDown = errors.New("it asks to slow down")

// A throttle delays all of a bucket's requests while its server asks for fewer. The
// delay grows by half with each refusal and shrinks by a tenth with each success, so
// it settles where about one request in five is refused.
type throttle struct{ delay atomic.Int64 }

const (
	leastDelay = int64(5 * time.Millisecond)
	mostDelay  = int64(time.Second)
)

func (t *throttle) wait(ctx context.Context) error {
	if delay := t.delay.Load(); delay > 0 {
		return sleep(ctx, time.Duration(rand.N(delay)))
	}
	return nil
}

func (t *throttle) refused() { t.delay.Store(min(max(t.delay.Load()*3/2, leastDelay), mostDelay)) }

func (t *throttle) admitted() {
	if delay := t.delay.Load(); delay >= leastDelay {
		t.delay.Store(delay * 9 / 10)
	} else if delay > 0 {
		t.delay.Store(0)
	}
}
