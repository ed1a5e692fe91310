package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/method/neural/onnxruntime"
)

// Model returns the folder of a model that is in the cache of Hugging Face's clients.
func Model(t testing.TB, name string) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	cache := filepath.Join(cmp.Or(os.Getenv("HF_HOME"), filepath.Join(home, ".cache", "huggingface")), "hub", "models--"+strings.ReplaceAll(name, "/", "--"))
	commit, err := os.ReadFile(filepath.Join(cache, "refs", "main"))
	if err != nil {
		absent(t, "the model %s is not in the hub's cache; .ci/run downloads it", name)
	}
	return filepath.Join(cache, "snapshots", string(commit))
}

// ONNXRuntime makes sure that networks can be run.
func ONNXRuntime(t testing.TB) {
	t.Helper()
	if err := onnxruntime.Check(); err != nil {
		absent(t, "%v", err)
	}
}
