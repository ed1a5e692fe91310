package queue

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/redis/go-redis/v9"
)

// Table is a map in Redis from names to values, which it keeps as JSON.
type Table[Value any] struct {
	Queue *Queue
	Key   string
}

// Get returns the zero Value for a name that has none.
func (t Table[Value]) Get(ctx context.Context, name string) (value Value, found bool, err error) {
	encoded, err := redisOf(t.Queue).HGet(ctx, t.Key, name).Bytes()
	if errors.Is(err, redis.Nil) {
		return value, false, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err == nil, err
}

// Put sets a name's value.
func (t Table[Value]) Put(ctx context.Context, name string, value Value) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return redisOf(t.Queue).HSet(ctx, t.Key, name, encoded).Err()
}

// Delete removes a name, if it is there.
func (t Table[Value]) Delete(ctx context.Context, name string) error {
	return redisOf(t.Queue).HDel(ctx, t.Key, name).Err()
}
