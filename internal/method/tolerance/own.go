package tolerance

import "math/bits"

// ownClasses holds the tolerance classes of one picture by itself, in a hash
// table. Names are random already, which makes this several times faster than a map.
type ownClasses struct {
	slots []namedClass
	total tally
}

// namedClass with the name 0 is an empty slot.
type namedClass struct {
	name  uint64
	terms tally
}

func newOwnClasses(classes []namedClass) *ownClasses {
	own := &ownClasses{slots: make([]namedClass, 2*len(classes)+1)}
	for _, class := range classes {
		slot, _ := own.find(class.name)
		own.slots[slot] = class
		own.total.add(class.terms, 1)
	}
	return own
}

// find returns the slot that holds a name, or else the one that would.
func (own *ownClasses) find(name uint64) (slot uint64, ok bool) {
	size := uint64(len(own.slots))
	slot, _ = bits.Mul64(name, size)
	for own.slots[slot].name != name && own.slots[slot].name != 0 {
		slot++
		if slot == size {
			slot = 0
		}
	}
	return slot, own.slots[slot].name == name
}
