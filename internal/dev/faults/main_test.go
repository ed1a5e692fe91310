//go:build linux

package faults

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
)

var (
	all  = flag.Bool("all", false, "put every fault into every kind of job, in place of the quick subset")
	seed = flag.Uint64("seed", 1, "choose other moments")
)

// patience is how long anything may take. It tells a hang from a loaded machine.
const patience = 4 * time.Minute

// executable is the binary under test: the one that NEARSET_TEST_BINARY names, or else one built here.
var executable = os.Getenv("NEARSET_TEST_BINARY")

var check = harness.Check

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "32") // the tests mostly wait for leases to run out
	flag.Parse()
	if testing.Short() {
		return
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	if executable != "" {
		m.Run()
		return nil
	}
	folder, err := os.MkdirTemp("", "nearset-faults-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.Chmod(folder, 0o755); err != nil { // one test runs it as another user
		return err
	}
	executable = filepath.Join(folder, "nearset")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", executable, "../../../cmd/nearset").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	m.Run()
	return nil
}

// until waits for a condition.
func until(t *testing.T, what string, met func() bool) {
	t.Helper()
	for began := time.Now(); !met(); time.Sleep(200 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// await waits for a channel to be closed.
func await(t *testing.T, what string, closed <-chan struct{}) {
	t.Helper()
	select {
	case <-closed:
	case <-time.After(patience):
		t.Fatalf("gave up waiting until %s", what)
	}
}
