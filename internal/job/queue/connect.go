// Package queue is what producers and workers agree on in Redis: how to connect,
// the queues' names, and the keys that hold a job's live state.
package queue

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

const connectTimeout = 4 * time.Second

// LogAtDebugLevel keeps go-redis from printing each failed dial, which callers report
// anyway. go-redis has one logger for a whole program, so this is for main to call.
func LogAtDebugLevel() { redis.SetLogger(debugLog{}) }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// Queue is a connection to Redis. It is safe for concurrent use.
type Queue struct {
	// clients is a *Clients. If a field or a method of Queue named go-redis's client, every package
	// that can reach a Queue would compile that client's generic code again, for seconds each.
	clients io.Closer
}

// Clients are the libraries' own handles on a Queue's connection.
type Clients struct {
	Redis     *redis.Client
	Inspector *asynq.Inspector

	producer *asynq.Client
	dial     dialer
}

// ClientsOf returns the handles that q uses.
func ClientsOf(q *Queue) *Clients { return q.clients.(*Clients) }

func redisOf(q *Queue) *redis.Client { return ClientsOf(q).Redis }

// Close closes the connection that they share.
func (c *Clients) Close() error { return c.Redis.Close() }

// Connect opens the Redis at rawURL, and checks that it answers and can be used.
func Connect(ctx context.Context, rawURL string) (*Queue, error) {
	dialers, host, err := parse(rawURL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var first error
	for _, dial := range dialers {
		conn := dial()
		err := check(ctx, conn, host)
		if err == nil {
			conn.AddHook(namedOutages{})
			return &Queue{&Clients{Redis: conn, Inspector: asynq.NewInspectorFromRedisClient(conn), producer: asynq.NewClientFromRedisClient(conn), dial: dial}}, nil
		}
		_ = conn.Close()
		first = cmp.Or(first, err)
	}
	return nil, first
}

func check(ctx context.Context, conn *redis.Client, host string) error {
	switch err := conn.Ping(ctx).Err(); {
	case err == nil:
	case strings.Contains(err.Error(), "cluster mode"): // which has no databases to select
		return errCluster
	case redis.IsAuthError(err):
		return fmt.Errorf("cannot use Redis at %s (%w); correct the user name and password in NEARSET_REDIS", host, err)
	default:
		return fmt.Errorf("cannot use Redis at %s (%w); start it, or correct NEARSET_REDIS", host, err)
	}
	// A user who may not run INFO learns of these from the first job.
	switch info := conn.Info(ctx).Val(); {
	case strings.Contains(info, "cluster_enabled:1"):
		return errCluster
	case strings.Contains(info, "_mode:sentinel"):
		return fmt.Errorf("%s is a sentinel; add ?master_name=NAME to NEARSET_REDIS", host)
	default:
		return nil
	}
}

// MakeRedisClient opens a further connection. It makes Queue an asynq.RedisConnOpt.
func (q *Queue) MakeRedisClient() any { return ClientsOf(q).dial() }

// Ping checks that Redis answers.
func (q *Queue) Ping(ctx context.Context) error { return redisOf(q).Ping(ctx).Err() }

// Close closes the connection.
func (q *Queue) Close() error { return q.clients.Close() }
