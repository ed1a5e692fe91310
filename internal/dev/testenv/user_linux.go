package testenv

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// RanUnprivileged runs a test again as another user if this one is root, who reads
// everything. The test should then return. Seteuid would panic where purego is linked.
func RanUnprivileged(t *testing.T) bool {
	if os.Geteuid() != 0 {
		return false
	}
	const nobody = 65534
	again := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	again.Dir = "/"
	again.Env = []string{}
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := again.CombinedOutput(); err != nil {
		t.Errorf("as another user: %v\n%s", err, output)
	}
	return true
}
