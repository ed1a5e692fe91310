//go:build !linux

package testenv

import (
	"os"
	"testing"
)

// RanUnprivileged skips a test if the user is root, who reads everything.
func RanUnprivileged(t *testing.T) bool {
	if os.Geteuid() == 0 {
		t.Skip("root reads everything")
	}
	return false
}
