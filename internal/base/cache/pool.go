package cache

import "sync"

// Pool is an amount of memory that caches share. When they hold more than that
// together, the value that was used longest ago goes, whichever cache it is in.
type Pool struct {
	capacity int64
	whole    *Pool // of which this is a part, or nil

	shared *shared
	used   int64
	caches []evicter
}

// shared is common to a pool, its parts and all their caches. Its lock guards them all.
type shared struct {
	sync.Mutex
	clock uint64 // counts the uses of values
}

// evicter is a Cache of any type of value.
type evicter interface {
	oldestUse() (clock uint64, found bool)
	evictOldest()
}

// NewPool returns a pool of capacity bytes. A process has one, in its budget.
func NewPool(capacity int64) *Pool { return &Pool{capacity: capacity, shared: &shared{}} }

// Part returns a pool that draws on p, and holds at most one in divisor of its
// bytes. It keeps values that are read once, in bulk, from pushing out all others.
func (p *Pool) Part(divisor int64) *Pool { return p.PartOfSize(p.capacity / divisor) }

// PartOfSize is Part for a number of bytes.
func (p *Pool) PartOfSize(capacity int64) *Pool {
	return &Pool{capacity: capacity, whole: p, shared: p.shared}
}

// Reserve takes bytes away from the caches until Release, and returns how many they gave up for it.
func (p *Pool) Reserve(bytes int64) (evicted int64) {
	p.shared.Lock()
	defer p.shared.Unlock()
	before := p.used
	p.makeRoom(bytes)
	evicted = before - p.used
	p.charge(bytes)
	return evicted
}

// Release gives back what Reserve took.
func (p *Pool) Release(bytes int64) {
	p.shared.Lock()
	defer p.shared.Unlock()
	p.charge(-bytes)
}

// Capacity is the most bytes that the pool holds.
func (p *Pool) Capacity() int64 { return p.capacity }

// Used is how many bytes it holds now.
func (p *Pool) Used() int64 {
	p.shared.Lock()
	defer p.shared.Unlock()
	return p.used
}

func (p *Pool) register(c evicter) {
	p.shared.Lock()
	defer p.shared.Unlock()
	for pool := p; pool != nil; pool = pool.whole {
		pool.caches = append(pool.caches, c)
	}
}

func (p *Pool) charge(bytes int64) {
	for pool := p; pool != nil; pool = pool.whole {
		pool.used += bytes
	}
}

// makeRoom evicts values until bytes more fit, or no value is left.
func (p *Pool) makeRoom(bytes int64) {
	for pool := p; pool != nil; pool = pool.whole {
		for pool.used+bytes > pool.capacity {
			oldest := pool.leastRecentlyUsed()
			if oldest == nil {
				break
			}
			oldest.evictOldest()
		}
	}
}

// leastRecentlyUsed returns the cache with the pool's oldest value, or nil if it has no values.
func (p *Pool) leastRecentlyUsed() (oldest evicter) {
	earliest := p.shared.clock
	for _, c := range p.caches {
		if used, found := c.oldestUse(); found && used <= earliest {
			oldest, earliest = c, used
		}
	}
	return oldest
}
