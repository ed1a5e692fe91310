package models

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Progress is told how many bytes of a file have been downloaded.
type Progress func(file string, done, total int64)

// downloader implements method.Downloader. It is not safe for concurrent use.
type downloader struct {
	capacity     int64 // of the memory that models share
	progress     Progress
	repositories map[string]*repository
}

// Download implements method.Downloader.
func (d *downloader) Download(ctx context.Context, model, file string) ([]byte, error) {
	if filepath.IsAbs(model) {
		return d.readFolder(model, file)
	}
	if d.repositories[model] == nil {
		opened, err := newRepository(model)
		if err != nil {
			return nil, err
		}
		d.repositories[model] = opened
	}
	return d.repositories[model].read(ctx, file, d)
}

func (d *downloader) readFolder(folder, file string) ([]byte, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, problem.NotFound("the model %s is not a folder on the machine that runs the job", folder)
	}
	path := filepath.Join(folder, file)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fs.ErrNotExist
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil, problem.Invalid("%s is not a file that can be read", path)
	}
	if err := d.admit(file, info.Size()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// admit refuses a file that could never be loaded, before it is read.
func (d *downloader) admit(file string, size int64) error { return checkRoom(file, size, d.capacity) }
