//go:build !linux

package testenv

import "syscall"

// dieWithParent needs Linux. Elsewhere a server outlives a test binary that crashes.
func dieWithParent() *syscall.SysProcAttr { return nil }
