package cache

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Slot is a place for a cached value, which its owner reaches without a key or a lock. That is
// several times quicker than a Cache, for work that needs hundreds of values at a time.
type Slot[V any] struct {
	value atomic.Pointer[V]
	used  atomic.Bool // since the pool last thought of emptying it
}

// Get returns the slot's value, or nil if it is empty.
func (s *Slot[V]) Get() *V {
	if !s.used.Load() {
		s.used.Store(true)
	}
	return s.value.Load()
}

// Fill returns the slot's value. If it is empty, load makes one, and gives its bytes.
func (s *Slot[V]) Fill(ctx context.Context, in *Slots, load func() (*V, int64, error)) (*V, error) {
	filled, err := in.cache.Load(ctx, fmt.Sprintf("%p", s), func() (filledSlot, error) {
		value, bytes, err := load()
		if err == nil {
			s.value.Store(value)
			s.used.Store(false)
		}
		return filledSlot{s, value, bytes}, err
	})
	value, _ := filled.value.(*V)
	return value, err
}

func (s *Slot[V]) wasUsed() bool { return s.used.Swap(false) }
func (s *Slot[V]) empty()        { s.value.Store(nil) }

// Slots charges a pool for the values in slots, and empties them to make room.
type Slots struct{ cache *Cache[filledSlot] }

type filledSlot struct {
	slot interface {
		wasUsed() bool
		empty()
	}
	value any
	bytes int64
}

// NewSlots draws on pool.
func NewSlots(pool *Pool) *Slots {
	const entryBytes = 256
	c := New(pool, func(f filledSlot) int64 { return f.bytes + entryBytes })
	c.spare = func(f filledSlot) bool {
		used := f.slot.wasUsed()
		if !used {
			f.slot.empty()
		}
		return used
	}
	return &Slots{c}
}
