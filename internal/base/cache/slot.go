package cache

import (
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

// Peek is Get without counting as a use.
func (s *Slot[V]) Peek() *V { return s.value.Load() }

// Put fills the slot with a value that keeps so many bytes alive.
func (s *Slot[V]) Put(in *Slots, value *V, bytes int64) {
	s.value.Store(value)
	s.used.Store(false)
	in.cache.Put(fmt.Sprintf("%p", s), filledSlot{s, bytes})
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

// Capacity is the most that the values may weigh.
func (s *Slots) Capacity() int64 { return s.cache.Capacity() }
