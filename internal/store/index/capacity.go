package index

// CacheCapacity is the most bytes that Cached can keep.
func (l *Library) CacheCapacity() int64 { return l.built.Capacity() }
