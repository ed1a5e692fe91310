package testenv

import (
	"context"
	"net"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
)

// RedisServer is a real Redis on loopback.
type RedisServer struct {
	URL    string
	Client *redis.Client

	t         testing.TB
	dir, port string
	process   *process
}

// Redis starts an empty Redis that lasts as long as the test.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	s := &RedisServer{t: t, dir: t.TempDir(), port: freePort(t)}
	address := net.JoinHostPort(loopback, s.port)
	s.URL, s.Client = "redis://"+address, redis.NewClient(&redis.Options{Addr: address})
	t.Cleanup(func() { _ = s.Client.Close() })
	s.Start()
	return s
}

// Start brings a stopped server back, at the same address and with its data.
func (s *RedisServer) Start() {
	s.t.Helper()
	argv := []string{"redis-server", "--bind", loopback, "--port", s.port, "--save", "3600 1"}
	s.process = launch(s.t, s.dir, nil, argv, func(ctx context.Context) error {
		// Dialling first spares the client its back-off and its log lines.
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", s.Client.Options().Addr)
		if err != nil {
			return err
		}
		defer connection.Close()
		return s.Client.Ping(ctx).Err()
	})
}

// Stop saves the data and shuts the server down. Client.FlushAll loses the data.
func (s *RedisServer) Stop() { s.process.stop(syscall.SIGTERM) }

// Restart drops every connection and keeps the data.
func (s *RedisServer) Restart() {
	s.t.Helper()
	s.Stop()
	s.Start()
}
