package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// folder is a Bucket whose objects are regular files. A symbolic link is listed, so
// that it is not missed in silence, but reading it gives ErrLink: it could lead
// outside, loop, or pass for a copy of its own target.
type folder struct{ path string }

func (f folder) Location() Location { return Location{Path: f.path} }

// confined runs an operation that cannot leave the folder. The root is opened
// anew each time, so that a folder which has vanished never passes for empty.
func (f folder) confined(ctx context.Context, operation func(*os.Root) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.path + string(filepath.Separator)) // the separator refuses a FIFO, which would block
	if isAbsent(err) {
		return errNoFolder
	}
	if err != nil {
		return fileCause(err)
	}
	defer root.Close()
	return fileCause(operation(root))
}

var errNoFolder = fmt.Errorf("%w; check the path, and that its disk is mounted", ErrNoBucket)

func (f folder) pathOf(key string) string { return filepath.Join(f.path, key) }

func (f folder) Stat(ctx context.Context, key string) (object Object, err error) {
	err = f.confined(ctx, func(root *os.Root) error {
		info, err := find(root, key)
		if err != nil {
			return err
		}
		top, err := root.Open(".")
		if err != nil {
			return err
		}
		defer top.Close()
		object = describeFile(key, info, birthStamp(top, key, info))
		return nil
	})
	return object, f.Location().failure(key, err)
}

func (f folder) Open(ctx context.Context, key string) (io.ReadCloser, Object, error) {
	file, info, err := f.openFile(ctx, key)
	if err != nil {
		return nil, Object{}, err
	}
	return file, describeFile(key, info, birthStamp(file, "", info)), nil
}

func (f folder) OpenRange(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	file, info, err := f.openFile(ctx, key)
	if err != nil {
		return nil, err
	}
	if length > info.Size()-offset {
		_ = file.Close()
		return nil, f.Location().failure(key, ErrRange)
	}
	return section{io.NewSectionReader(file, offset, length), file}, nil
}

func (f folder) openFile(ctx context.Context, key string) (file *os.File, info fs.FileInfo, err error) {
	err = f.confined(ctx, func(root *os.Root) error {
		file, info, err = openIn(root, key)
		return err
	})
	return file, info, f.Location().failure(key, err)
}

func openIn(root *os.Root, key string) (*os.File, fs.FileInfo, error) {
	info, err := find(root, key)
	if err != nil {
		return nil, nil, err
	}
	if isLink(info) {
		return nil, nil, ErrLink
	}
	file, err := root.OpenFile(key, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a FIFO since
	if err != nil {
		return nil, nil, err
	}
	if info, err = objectInfo(file.Stat()); err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func find(root *os.Root, key string) (fs.FileInfo, error) {
	if !validFileKey(key) {
		return nil, ErrNotFound
	}
	return objectInfo(root.Lstat(key))
}

// objectInfo passes only a file or a link.
func objectInfo(info fs.FileInfo, err error) (fs.FileInfo, error) {
	if isAbsent(err) || err == nil && !isObject(info) {
		return nil, ErrNotFound
	}
	return info, err
}

// isObject passes irregular files, which is what OneDrive's are on Windows.
func isObject(info fs.FileInfo) bool {
	return info.Mode().Type()&^(fs.ModeSymlink|fs.ModeIrregular) == 0
}

// validFileKey reports whether a key is the one plain path of a file in the folder.
func validFileKey(key string) bool {
	native := filepath.FromSlash(key)
	return key != "." && filepath.IsLocal(native) && filepath.Clean(native) == native && !strings.Contains(key, "\x00") && !isUnfinished(path.Base(key))
}

func (f folder) List(ctx context.Context, prefix, after string) iter.Seq2[Object, error] {
	return listing(ctx, f.Location(), func(visit visitor) error {
		return f.confined(ctx, func(root *os.Root) error {
			read := level(func(prefix string) ([]Object, error) { return readLevel(ctx, root, prefix, after) })
			if err := read.walk(prefix, after, visit); err != nil {
				return err
			}
			// Entries that vanish meanwhile are passed over, unless the whole folder went.
			return f.confined(ctx, func(*os.Root) error { return nil })
		})
	})
}

func readLevel(ctx context.Context, root *os.Root, prefix, after string) ([]Object, error) {
	parent, stem := path.Split(prefix)
	if parent != "" && !validFileKey(strings.TrimSuffix(parent, "/")) {
		return nil, nil
	}
	dir, err := openFolder(root, parent)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil && parent != "" {
		return nil, &FolderError{Prefix: parent, Err: fileCause(err)}
	}
	if err != nil {
		return nil, err
	}
	defer dir.close()

	entries := make([]Object, 0, len(dir.names))
	for _, name := range dir.names {
		key := parent + name
		if !strings.HasPrefix(name, stem) || !reachesPast(key+"/", after) || isUnfinished(name) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch info, err := dir.root.Lstat(name); {
		case isAbsent(err):
		case err != nil || info.IsDir(): // what cannot be examined, such as a dead mount, fails again as a folder
			entries = append(entries, Object{Key: key + "/"})
		case isObject(info):
			entries = append(entries, describeFile(key, info, birthStamp(dir.file, name, info)))
		}
	}
	return entries, nil
}

// openedFolder is a subfolder and the names in it.
type openedFolder struct {
	file  *os.File
	root  *os.Root
	names []string
}

// openFolder takes "", or a path that ends in "/".
func openFolder(root *os.Root, parent string) (dir openedFolder, err error) {
	if dir.file, err = root.OpenFile(parent+".", os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
		return dir, err
	}
	if dir.names, err = dir.file.Readdirnames(0); err == nil {
		dir.root, err = root.OpenRoot(parent + ".")
	}
	if err != nil {
		_ = dir.file.Close()
	}
	return dir, err
}

func (dir openedFolder) close() {
	_ = dir.file.Close()
	_ = dir.root.Close()
}

// isEscape recognises a path that os.Root refused, for which it exports no error.
func isEscape(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Err.Error() == "path escapes from parent"
}

// isAbsent reports whether a path leads to nothing inside the folder.
func isAbsent(err error) bool {
	return isEscape(err) || isAny(err, fs.ErrNotExist, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG)
}

func isAny(err error, targets ...error) bool {
	return err != nil && slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// fileCause translates an error of the operating system.
func fileCause(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrNotFound
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; check its owner and permissions", ErrDenied)
	case errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w: the disk is read-only", ErrDenied)
	case isAny(err, diskFull...):
		return fmt.Errorf("%w; free some on that disk", ErrFull)
	}
	return err
}
