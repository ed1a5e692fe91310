// Package queue is what producers and workers agree on in Redis: how to connect,
// the queues' names, and the keys that hold a job's live state.
package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

const (
	connectTimeout = 4 * time.Second
	urlForm        = "redis://[user:password@]host:port[/db], rediss://… for TLS, or add ?master_name=NAME for Sentinel, and percent-encode the password"
)

// LogAtDebugLevel keeps go-redis from printing each failed dial, which callers report
// anyway. go-redis has one logger for a whole program, so this is for main to call.
func LogAtDebugLevel() { redis.SetLogger(debugLog{}) }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// Queue is a connection to Redis. It is safe for concurrent use.
type Queue struct {
	Redis     redis.UniversalClient
	Inspector *asynq.Inspector

	client *asynq.Client
	dial   func() *redis.Client
}

// Connect opens the Redis at rawURL and checks that it answers.
func Connect(ctx context.Context, rawURL string) (*Queue, error) {
	dial, host, err := parse(rawURL)
	if err != nil {
		return nil, err
	}
	conn := dial()
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := conn.Ping(ctx).Err(); err != nil {
		_ = conn.Close()
		fix := "start it, or correct NEARSET_REDIS"
		if redis.IsAuthError(err) {
			fix = "correct the user name and password in NEARSET_REDIS"
		}
		return nil, fmt.Errorf("cannot use Redis at %s (%w); %s", host, err, fix)
	}
	conn.AddHook(namedOutages{})
	return &Queue{
		Redis:     conn,
		Inspector: asynq.NewInspectorFromRedisClient(conn),
		client:    asynq.NewClientFromRedisClient(conn),
		dial:      dial,
	}, nil
}

// parse uses go-redis, because asynq's own parser drops the user name. Its errors
// are not passed on, since they can quote the password.
func parse(rawURL string) (dial func() *redis.Client, host string, err error) {
	malformed := errors.New("NEARSET_REDIS is not a Redis URL; write " + urlForm)
	parsed, err := url.Parse(rawURL)
	// A bare # in a password would make the host out of what comes before it.
	if err != nil || strings.Contains(rawURL, "#") || (!strings.HasPrefix(parsed.Scheme, "redis") && parsed.Scheme != "unix") {
		return nil, "", malformed
	}
	if parsed.Query().Has("master_name") {
		options, err := redis.ParseFailoverURL(rawURL)
		if err != nil {
			return nil, "", malformed
		}
		return func() *redis.Client { return redis.NewFailoverClient(new(*options)) }, parsed.Host, nil
	}
	options, err := redis.ParseURL(rawURL)
	if err != nil {
		return nil, "", malformed
	}
	return func() *redis.Client { return redis.NewClient(new(*options)) }, options.Addr, nil
}

// MakeRedisClient opens a further connection. It makes Queue an asynq.RedisConnOpt.
func (q *Queue) MakeRedisClient() any { return q.dial() }

// Close closes the connection.
func (q *Queue) Close() error { return q.Redis.Close() }
