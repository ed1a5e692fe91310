// Package periodic runs a chore, such as a heartbeat, in the background.
package periodic

import (
	"context"
	"time"
)

// Every calls chore with ctx at each interval until stop is called, which waits for
// it. The end of ctx does not stop it, and stop may be called again.
func Every(ctx context.Context, interval time.Duration, chore func(context.Context)) (stop func()) {
	running, quit := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				chore(ctx)
			case <-running.Done():
				return
			}
		}
	}()
	return func() {
		quit()
		<-ended
	}
}
