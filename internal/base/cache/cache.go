// Package cache keeps the most recently used values, of all types, in one amount of memory.
package cache

import (
	"context"
	"errors"
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"
)

// Cache holds one type of value in a Pool. It is safe for concurrent use.
type Cache[V any] struct {
	pool   *Pool
	weigh  func(V) int64
	loads  singleflight.Group
	values *simplelru.LRU[string, *entry[V]]

	// spare, if there is one, is asked before a value is evicted, and may count it as just used.
	spare func(V) bool
}

type entry[V any] struct {
	value   V
	weight  int64
	lastUse uint64
}

// New returns a cache that draws on pool. weigh gives the bytes that a value keeps
// alive. A value that is heavier than the whole pool is kept, alone, until the next.
func New[V any](pool *Pool, weigh func(V) int64) *Cache[V] {
	c := &Cache[V]{pool: pool, weigh: weigh}
	c.values, _ = simplelru.NewLRU(math.MaxInt, func(_ string, e *entry[V]) { pool.charge(-e.weight) })
	pool.register(c)
	return c
}

// Counted returns a cache of at most count values that are too small to weigh, such as names.
func Counted[V any](count int64) *Cache[V] { return New(NewPool(count), func(V) int64 { return 1 }) }

// Capacity is the most that the values may weigh.
func (c *Cache[V]) Capacity() int64 { return c.pool.capacity }

// Get returns the value under key, if it is there.
func (c *Cache[V]) Get(key string) (value V, found bool) {
	c.pool.shared.Lock()
	defer c.pool.shared.Unlock()
	e, found := c.values.Get(key)
	if !found {
		return value, false
	}
	c.touch(e)
	return e.value, true
}

// Put keeps value under key.
func (c *Cache[V]) Put(key string, value V) {
	e := &entry[V]{value: value, weight: c.weigh(value)}
	c.pool.shared.Lock()
	defer c.pool.shared.Unlock()
	c.values.Remove(key)
	c.pool.makeRoom(e.weight)
	c.pool.charge(e.weight)
	c.values.Add(key, e)
	c.touch(e)
}

// Remove forgets the value under key.
func (c *Cache[V]) Remove(key string) {
	c.pool.shared.Lock()
	defer c.pool.shared.Unlock()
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
			if value, ok := c.Get(key); ok { // another call has just ended
				return value, nil
			}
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

func (c *Cache[V]) touch(e *entry[V]) {
	c.pool.shared.clock++
	e.lastUse = c.pool.shared.clock
}

func (c *Cache[V]) oldestUse() (clock uint64, found bool) {
	_, e, found := c.values.GetOldest()
	if !found {
		return 0, false
	}
	return e.lastUse, true
}

func (c *Cache[V]) evictOldest() {
	if key, e, _ := c.values.GetOldest(); c.spare != nil && c.spare(e.value) {
		c.values.Get(key)
		c.touch(e)
		return
	}
	c.values.RemoveOldest()
}
