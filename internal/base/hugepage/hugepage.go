// Package hugepage asks Linux to back memory with 2 MiB pages. Reads that are scattered over
// hundreds of megabytes then spend far less time on finding their pages.
package hugepage

import (
	"runtime"
	"unsafe"
)

const size = 2 << 20

// Request has the pages around some buffers joined into huge ones, where the system can. That
// takes about a millisecond for each, so it is for buffers that will be read many more times.
func Request(buffers [][]byte) {
	done := map[uintptr]bool{}
	for _, buffer := range buffers {
		start := uintptr(unsafe.Pointer(unsafe.SliceData(buffer)))
		for page := start &^ (size - 1); len(buffer) > 0 && page < start+uintptr(len(buffer)); page += size {
			if !done[page] {
				done[page] = true
				collapse(page)
			}
		}
	}
	runtime.KeepAlive(buffers)
}
