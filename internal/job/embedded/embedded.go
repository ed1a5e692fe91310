// Package embedded runs a private stand-in for Redis inside the process, so that
// one machine needs no server and still runs the same handlers.
package embedded

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"

	"github.com/nearset-search/nearset/internal/base/periodic"
)

// expiryInterval is how often keys expire. miniredis's own clock would sort all the
// keys at every command.
const expiryInterval = 400 * time.Millisecond

// info answers INFO with the fields that asynqmon shows.
const info = "redis_version:none; the queue is inside nearset\r\nuptime_in_days:%d\r\n" +
	"used_memory_human:n/a\r\nused_memory_peak_human:n/a\r\nmem_fragmentation_ratio:n/a\r\n" +
	"connected_clients:%d\r\nconnected_slaves:0\r\nrdb_last_save_time:0\r\nrdb_changes_since_last_save:never saved\r\n"

// Start listens on loopback, behind a random password that is part of url.
func Start() (url string, stop func(), err error) {
	redis := miniredis.NewMiniRedis()
	password := rand.Text()
	redis.RequireAuth(password)
	if err := redis.StartAddr("127.0.0.1:0"); err != nil {
		return "", nil, fmt.Errorf("start the embedded queue: %w", err)
	}
	started := time.Now()
	listener := redis.Server()
	listener.SetPreHook(func(peer *server.Peer, command string, _ ...string) (answered bool) {
		if command != "INFO" {
			return false
		}
		peer.WriteBulk(fmt.Sprintf(info, int(time.Since(started).Hours()/24), listener.ClientsLen()))
		return true
	})
	stopExpiry := periodic.Every(context.Background(), expiryInterval, func(context.Context) { redis.FastForward(expiryInterval) })
	return "redis://:" + password + "@" + redis.Addr(), func() {
		stopExpiry()
		redis.Close()
	}, nil
}
