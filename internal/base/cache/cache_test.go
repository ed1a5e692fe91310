package cache

import (
	"fmt"
	"testing"
)

func weight(bytes int64) int64 { return bytes }

func has(c *Cache[int64], key string) bool {
	_, found := c.Get(key)
	return found
}

func TestCachesShareTheirPool(t *testing.T) {
	pool := NewPool(100)
	a, b := New(pool, weight), New(pool, weight)
	a.Put("old", 40)
	b.Put("unused", 40)
	a.Get("old")
	a.Put("new", 40)
	if has(b, "unused") || !has(a, "old") || !has(a, "new") || pool.Used() != 80 {
		t.Fatalf("the wrong value went, and %d bytes are left", pool.Used())
	}
}

func TestAPartDoesNotPushOutTheRest(t *testing.T) {
	pool := NewPool(100)
	kept, bulk := New(pool, weight), New(pool.Part(4), weight)
	kept.Put("signatures", 70)
	for i := range 50 {
		bulk.Put(fmt.Sprint(i), 10)
	}
	if !has(kept, "signatures") || pool.Used() != 90 {
		t.Fatalf("%d bytes are held", pool.Used())
	}
	kept.Put("more", 30)
	if has(bulk, "49") || pool.Used() != 100 {
		t.Fatalf("the part kept its values, and %d bytes are held", pool.Used())
	}
}

func TestSlotsThatAreNotUsedAreEmptiedFirst(t *testing.T) {
	const weight = 10_000
	pool := NewPool(3*weight + weight/2)
	in, slots := NewSlots(pool), make([]Slot[int], 10)
	for i := range slots {
		slots[i].Put(in, &i, weight)
		if slots[0].Get() == nil || pool.Used() > pool.Capacity() {
			t.Fatalf("after slot %d, the pool holds %d bytes, and the first has %v", i, pool.Used(), slots[0].Get())
		}
	}
	for i := 1; i < len(slots); i++ {
		if held := slots[i].Get() != nil; held != (i >= len(slots)-2) {
			t.Errorf("slot %d holds a value: %t", i, held)
		}
	}
}
