package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Paths returns, in order, the paths that match a pattern. There must be some.
func Paths(t testing.TB, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	check(t, err)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", filepath.Join(pattern...))
	}
	return paths
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return data
}
