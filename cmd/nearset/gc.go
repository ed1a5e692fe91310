package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pacesCollector is false if the user has set the pace.
var pacesCollector = os.Getenv("GOGC") == ""

// paceCollector lets the heap grow by at least headroom bytes between collections. Go
// lets it only double, so a small heap would be collected every few images. A large one
// is mostly buffers, which are quick to collect, and grows by less. The memory limit still comes first.
func paceCollector(headroom uint64) {
	const (
		leastHeap = 4 << 20 // below which Go does not collect
		largeHeap = 64 << 20
	)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	heap := max(live[0].Value.Uint64(), leastHeap)
	growth := headroom + min(heap, largeHeap+heap/4)
	debug.SetGCPercent(int(100 * growth / heap))
	// The next collection frees this object, and so sets the pace again.
	runtime.AddCleanup(new(*byte), paceCollector, headroom)
}
