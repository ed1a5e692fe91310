// Package tempfile makes temporary files that leave nothing behind.
package tempfile

import (
	"fmt"
	"os"
)

// File is open for reading and writing until Discard.
type File struct {
	*os.File
	removed bool
}

// New creates a file that only its owner can read.
func New() (*File, error) {
	file, err := os.CreateTemp("", "nearset-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	err = os.Remove(file.Name())
	return &File{File: file, removed: err == nil}, nil
}

// Discard closes and removes the file.
func (f *File) Discard() {
	_ = f.Close()
	if !f.removed {
		_ = os.Remove(f.Name())
	}
}
