//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/method/registry"
)

func TestDemoLeavesNothingBehind(t *testing.T) {
	testenv.Long(t)
	home := t.TempDir()
	demo := exec.CommandContext(t.Context(), "nearset", "demo", "--listen", "127.0.0.1:0")
	demo.Dir = home
	demo.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "NEARSET_STORE="+filepath.Join(home, "store"), "NEARSET_REDIS=not a URL", "NEARSET_TOKEN=")
	notes, err := demo.StderrPipe()
	harness.Check(t, err)
	harness.Check(t, demo.Start())

	origin := ""
	for lines := bufio.NewScanner(notes); origin == "" && lines.Scan(); {
		t.Log(lines.Text())
		origin = regexp.MustCompile(`http://[^/]+`).FindString(lines.Text())
	}
	response, err := http.Get(origin + "/v1/collections/demo")
	harness.Check(t, err)
	defer response.Body.Close()
	var summary catalog.Summary
	harness.Check(t, json.NewDecoder(response.Body).Decode(&summary))
	if summary.Images != 275 || summary.Skipped != 1 || !slices.Equal(summary.Searchable, registry.Offline()) {
		t.Errorf("the demo serves %+v", summary)
	}

	harness.Check(t, demo.Process.Signal(syscall.SIGHUP))
	harness.Check(t, demo.Wait())
	if litter, err := os.ReadDir(home); err != nil || len(litter) > 0 {
		t.Errorf("the demo left %v, %v", litter, err)
	}
}
