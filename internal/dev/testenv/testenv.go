// Package testenv gives tests real data and real servers. A test that asks for
// something absent is skipped, except under CI=true, where it fails.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// goMod asks from the folder that the tests started in, since some leave it.
var goMod = func() func() ([]byte, error) {
	command := exec.Command("go", "env", "GOMOD")
	command.Dir, _ = os.Getwd()
	return sync.OnceValues(command.Output)
}()

// ModuleRoot returns the folder that holds go.mod.
func ModuleRoot(t testing.TB) string {
	t.Helper()
	path, err := goMod()
	check(t, err)
	return filepath.Dir(strings.TrimSpace(string(path)))
}

// Data returns the folder of a data set: name below NEARSET_TEST_DATA, which
// defaults to ../shared/data from the module's root.
func Data(t testing.TB, name string) string {
	t.Helper()
	folder := filepath.Join(cmp.Or(os.Getenv("NEARSET_TEST_DATA"), filepath.Join(ModuleRoot(t), "..", "shared", "data")), name)
	if _, err := os.Stat(folder); err != nil {
		absent(t, "data set %s is absent (NEARSET_TEST_DATA names the folder of data sets): %v", name, err)
	}
	return folder
}

// Program returns the path of a program on PATH or in the bin folder of
// NEARSET_TEST_TOOLS, which defaults to /opt/nearset-ci.
func Program(t testing.TB, name string) string {
	t.Helper()
	tools := filepath.Join(cmp.Or(os.Getenv("NEARSET_TEST_TOOLS"), "/opt/nearset-ci"), "bin")
	for _, candidate := range []string{name, filepath.Join(tools, name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	absent(t, "%s is neither on PATH nor in %s; .ci/run installs it", name, tools)
	return ""
}

// Long skips a test of much arithmetic under -short, as the race detector runs them.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes long")
	}
}

func absent(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
