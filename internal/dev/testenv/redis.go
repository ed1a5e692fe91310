package testenv

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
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
	argv      []string
	process   *process
}

// Redis starts an empty Redis that lasts as long as the test. Settings are lines of its
// configuration file.
func Redis(t testing.TB, settings ...string) *RedisServer {
	t.Helper()
	return startRedis(t, nil, append([]string{"save 3600 1"}, settings...))
}

// Sentinel starts a sentinel that knows a Redis by the name "main".
func Sentinel(t testing.TB, master *RedisServer, settings ...string) *RedisServer {
	t.Helper()
	return startRedis(t, []string{"--sentinel"}, append([]string{"sentinel monitor main " + loopback + " " + master.port + " 1"}, settings...))
}

func startRedis(t testing.TB, flags, settings []string) *RedisServer {
	t.Helper()
	s := &RedisServer{t: t, dir: t.TempDir(), port: freePort(t)}
	file := filepath.Join(s.dir, "redis.conf")
	check(t, os.WriteFile(file, []byte(strings.Join(settings, "\n")+"\n"), 0o600))
	s.argv = append([]string{"redis-server", file, "--bind", loopback, "--port", s.port}, flags...)
	address := net.JoinHostPort(loopback, s.port)
	s.URL = "redis://" + address
	s.Client = redis.NewClient(&redis.Options{Addr: address})
	t.Cleanup(func() { _ = s.Client.Close() })
	s.Start()
	return s
}

// Start brings a stopped server back, at the same address and with its data.
func (s *RedisServer) Start() {
	s.t.Helper()
	s.process = launch(s.t, s.dir, nil, s.argv, func(ctx context.Context) error {
		// Dialling first spares the client its back-off and its log lines.
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", s.Client.Options().Addr)
		if err != nil {
			return err
		}
		defer connection.Close()
		if err := s.Client.Ping(ctx).Err(); !redis.IsAuthError(err) {
			return err
		}
		return nil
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
