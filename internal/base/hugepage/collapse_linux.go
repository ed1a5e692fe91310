package hugepage

import "golang.org/x/sys/unix"

// collapse changes no byte. It fails before Linux 6.1 and when memory is fragmented, which costs only speed.
func collapse(page uintptr) { _, _, _ = unix.Syscall(unix.SYS_MADVISE, page, size, unix.MADV_COLLAPSE) }
