package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// A file is written at the top of the folder under this prefix, then renamed into place.
const unfinishedPrefix = ".nearset-unfinished-"

func isUnfinished(name string) bool { return strings.HasPrefix(name, unfinishedPrefix) }

const (
	ownerOnly fs.FileMode = 0o700
	everyone  fs.FileMode = 0o007
	anyFile   fs.FileMode = 0o666
)

// newMode is the mode of what is written: the owner's alone, unless the top folder
// has been given to a group and closed to everyone else.
func newMode(root *os.Root) fs.FileMode {
	if top, err := root.Stat("."); err == nil && top.Mode()&everyone == 0 {
		return top.Mode().Perm() | ownerOnly
	}
	return ownerOnly
}

// prepare makes the folder, and clears away what killed writers left in it.
func (f folder) prepare() error {
	const abandonedAfter = time.Hour
	if err := os.MkdirAll(f.path, ownerOnly); err != nil {
		return f.Location().failure("", fileCause(err))
	}
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		if !isUnfinished(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(f.path, entry.Name())) // a process that may only read leaves it
		}
	}
	return f.Location().failure("", fileCause(err))
}

func (f folder) Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error {
	return f.Location().failure(key, f.confined(ctx, func(root *os.Root) error {
		if !validKey(key) || !validFileKey(key) {
			return errBadKey
		}
		if err := rewind(content, size); err != nil {
			return err
		}
		unfinished := unfinishedPrefix + rand.Text()
		err := cmp.Or(writeDurably(root, unfinished, newMode(root)&anyFile, content, size), ctx.Err())
		if err == nil {
			err = moveIntoPlace(root, unfinished, key)
		}
		if err != nil {
			_ = root.Remove(unfinished)
		}
		return err
	}))
}

func writeDurably(root *os.Root, name string, mode fs.FileMode, content io.Reader, size int64) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return cmp.Or(err, file.Sync(), file.Close())
}

// moveIntoPlace makes the key's folders as often as a concurrent Delete prunes them.
func moveIntoPlace(root *os.Root, unfinished, key string) error {
	const attempts = 1000
	err := root.Rename(unfinished, key)
	newFolders := err != nil
	for i := 0; i < attempts && errors.Is(err, fs.ErrNotExist); i++ {
		if err = root.MkdirAll(path.Dir(key), newMode(root)); err == nil || errors.Is(err, fs.ErrExist) {
			err = root.Rename(unfinished, key)
		}
	}
	if err != nil {
		return err
	}
	if newFolders {
		return syncFolders(root, path.Dir(key))
	}
	return syncFolder(root, path.Dir(key))
}

// syncFolders syncs a folder and those above it.
func syncFolders(root *os.Root, dir string) error {
	for ; ; dir = path.Dir(dir) {
		if err := syncFolder(root, dir); err != nil || dir == "." {
			return err
		}
	}
}

func syncFolder(root *os.Root, name string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	dir, err := root.Open(name)
	if isAbsent(err) { // the object has been deleted already
		return nil
	}
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}

func (f folder) Delete(ctx context.Context, key string) error {
	return f.Location().failure(key, f.confined(ctx, func(root *os.Root) error {
		_, err := find(root, key)
		if err == nil {
			err = root.Remove(key)
		}
		if isAny(err, ErrNotFound, fs.ErrNotExist) {
			return nil
		}
		if err == nil {
			prune(root, path.Dir(key))
		}
		return err
	}))
}

// prune removes a folder and its parents for as long as they are empty.
func prune(root *os.Root, dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			return
		}
	}
}
