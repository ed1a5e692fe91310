package storage

import (
	"io/fs"
	"testing"
)

// fileOfMode is a file that no test can make on this system.
type fileOfMode struct {
	fs.FileInfo
	mode fs.FileMode
}

func (f fileOfMode) Mode() fs.FileMode { return f.mode }

// On Windows, OneDrive's files are reparse points, which Go calls irregular.
func TestIrregularFilesAreObjects(t *testing.T) {
	for mode, want := range map[fs.FileMode]bool{0: true, fs.ModeIrregular: true, fs.ModeIrregular | fs.ModeDir: false, fs.ModeNamedPipe: false} {
		if got := isObject(fileOfMode{mode: mode}); got != want {
			t.Errorf("%v: got %t", mode, got)
		}
	}
}
