// Package embedded runs a private stand-in for Redis inside the process, so that
// one machine needs no server and still runs the same handlers.
package embedded

import (
	"crypto/rand"
	"fmt"

	"github.com/alicebob/miniredis/v2"
)

// Start listens on loopback, behind a random password that is part of url.
func Start() (url string, stop func(), err error) {
	server, password := miniredis.NewMiniRedis(), rand.Text()
	server.RequireAuth(password)
	server.ClockTTL(true)
	if err := server.StartAddr("127.0.0.1:0"); err != nil {
		return "", nil, fmt.Errorf("start the embedded queue: %w", err)
	}
	return "redis://:" + password + "@" + server.Addr(), server.Close, nil
}
