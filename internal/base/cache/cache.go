// Package cache keeps the most recently used values up to a total weight.
package cache

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"
)

// Cache is safe for concurrent use. It keeps its newest value whatever it weighs.
type Cache[V any] struct {
	capacity int64
	weigh    func(V) int64
	loads    singleflight.Group

	mu     sync.Mutex
	weight int64
	values *simplelru.LRU[string, V]
}

// New returns a cache of values whose weights add up to at most capacity.
func New[V any](capacity int64, weigh func(V) int64) *Cache[V] {
	c := &Cache[V]{capacity: capacity, weigh: weigh}
	c.values, _ = simplelru.NewLRU(math.MaxInt, func(_ string, value V) { c.weight -= weigh(value) })
	return c
}

// Counted returns a cache of at most count values.
func Counted[V any](count int64) *Cache[V] { return New(count, func(V) int64 { return 1 }) }

// Capacity is the most that the values may weigh.
func (c *Cache[V]) Capacity() int64 { return c.capacity }

// Get returns the value under key, if it is there.
func (c *Cache[V]) Get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.values.Get(key)
}

// Put keeps value under key.
func (c *Cache[V]) Put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values.Remove(key)
	c.values.Add(key, value)
	c.weight += c.weigh(value)
	for c.weight > c.capacity && c.values.Len() > 1 {
		c.values.RemoveOldest()
	}
}

// Remove forgets the value under key.
func (c *Cache[V]) Remove(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values.Remove(key)
}

// Load returns the value under key, calling load if it is not there. Callers that
// ask at the same time share one call. Errors are not kept.
func (c *Cache[V]) Load(ctx context.Context, key string, load func() (V, error)) (V, error) {
	for {
		if value, ok := c.Get(key); ok {
			return value, nil
		}
		mine := false
		shared, err, _ := c.loads.Do(key, func() (any, error) {
			mine = true
			value, err := load()
			if err == nil {
				c.Put(key, value)
			}
			return value, err
		})
		// Another caller's giving up is no reason for this one to.
		if mine || ctx.Err() != nil || (!errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)) {
			value, _ := shared.(V)
			return value, err
		}
	}
}
