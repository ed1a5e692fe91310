package onnxruntime

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// libraryVariable names the library where it is not found by itself.
const libraryVariable = "NEARSET_ONNXRUNTIME"

// candidates returns the libraries to try, in order. The working folder is never among
// the places, since it may hold anyone's files.
func candidates() []string {
	if named := os.Getenv(libraryVariable); named != "" {
		return []string{named}
	}
	pattern := "libonnxruntime.so*"
	systemNames := []string{"libonnxruntime.so.1", "libonnxruntime.so"}
	switch runtime.GOOS {
	case "darwin":
		pattern, systemNames = "libonnxruntime.*dylib", nil
	case "windows":
		pattern, systemNames = "onnxruntime.dll", nil
	}
	var found []string
	for _, folder := range folders() {
		// A pattern with the right syntax gives no error.
		matches, _ := filepath.Glob(filepath.Join(folder, pattern))
		slices.Reverse(matches)
		found = append(found, matches...)
	}
	return append(found, systemNames...)
}

// folders returns patterns for where installers and Python's wheel put the library.
func folders() []string {
	var patterns, prefixes []string
	if executable, err := os.Executable(); err == nil {
		patterns = append(patterns, filepath.Dir(executable))
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(executable)))
	}
	prefixes = append(prefixes, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	if runtime.GOOS != "windows" {
		home, _ := os.UserHomeDir()
		prefixes = append(prefixes, filepath.Join(home, ".local"), "/usr/local", "/opt/homebrew")
	}
	for _, prefix := range prefixes {
		if !filepath.IsAbs(prefix) {
			continue
		}
		for _, folder := range []string{"lib", "lib/python3*/site-packages/onnxruntime/capi", "Lib/site-packages/onnxruntime/capi"} {
			patterns = append(patterns, filepath.Join(prefix, folder))
		}
	}
	return patterns
}
