package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/minio/minio-go/v7"
)

var errChanged = errors.New("it changed while it was being moved, and was left where it is")

// Move gives an object another key, between two folders or on one S3 server. It never
// overwrites: a key that is taken gives ErrExists. Between disks and in S3 it copies
// and then deletes, so an interruption may leave the whole object in both places.
func Move(ctx context.Context, from Bucket, fromKey string, to Bucket, toKey string) error {
	switch from := from.(type) {
	case folder:
		if to, ok := to.(folder); ok {
			return from.move(ctx, fromKey, to, toKey)
		}
	case *s3Bucket:
		if to, ok := to.(*s3Bucket); ok && *to.endpoint == *from.endpoint {
			return from.move(ctx, fromKey, to, toKey)
		}
	}
	return to.Location().failure("", errors.New("files move only to a folder, and objects only to a bucket on their own server"))
}

func (f folder) move(ctx context.Context, key string, to folder, toKey string) error {
	file, info, err := f.openFile(ctx, key)
	if err != nil {
		return err
	}
	_ = file.Close() // Windows does not rename an open file
	parent, err := os.Stat(filepath.Dir(f.pathOf(key)))
	if err != nil {
		return f.Location().failure(key, fileCause(err))
	}
	return to.Location().failure(toKey, to.confined(ctx, func(root *os.Root) error {
		if !validFileKey(toKey) {
			return errBadKey
		}
		if err := root.MkdirAll(path.Dir(toKey), parent.Mode().Perm()|ownerOnly); err != nil {
			return err
		}
		err := renameToNew(f.pathOf(key), to.pathOf(toKey))
		if errors.Is(err, errOtherDisk) {
			return moveBetweenDisks(f.pathOf(key), info, root, toKey)
		}
		return err
	}))
}

// renameToNew renames a file unless the new name is taken.
func renameToNew(from, to string) error {
	err := renameExclusively(from, to)
	if isAny(err, exclusiveUnsupported...) { // on network and FUSE file systems, look first
		if _, err = os.Lstat(to); err == nil {
			return ErrExists
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = os.Rename(from, to)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrExists
	}
	return err
}

// moveBetweenDisks removes the file only once its copy is whole, durable and in place.
func moveBetweenDisks(from string, info fs.FileInfo, root *os.Root, key string) error {
	unfinished := path.Join(path.Dir(key), unfinishedPrefix+rand.Text())
	defer func() { _ = root.Remove(unfinished) }()
	if err := copyFile(from, info, root, unfinished); err != nil {
		return err
	}
	now, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if version(now) != version(info) {
		return errChanged
	}
	if err := renameToNew(filepath.Join(root.Name(), unfinished), filepath.Join(root.Name(), key)); err != nil {
		return err
	}
	if err := syncFolders(root, path.Dir(key)); err != nil {
		return err
	}
	return os.Remove(from)
}

func copyFile(from string, info fs.FileInfo, root *os.Root, name string) error {
	content, err := os.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := writeDurably(root, name, info.Mode().Perm(), content, info.Size()); err != nil {
		return err
	}
	_ = root.Chmod(name, info.Mode().Perm()) // past the umask, on a disk that has modes
	return root.Chtimes(name, time.Time{}, info.ModTime())
}

func (b *s3Bucket) move(ctx context.Context, key string, to *s3Bucket, toKey string) error {
	if !validKey(key) || !validKey(toKey) {
		return b.location.failure(key, errBadKey)
	}
	object, err := b.Stat(ctx, key)
	if err != nil {
		return err
	}
	// Not every server honours If-None-Match.
	if _, err := to.Stat(ctx, toKey); !errors.Is(err, ErrNotFound) {
		return cmp.Or(err, to.location.failure(toKey, ErrExists))
	}
	conditions := map[string]string{"If-None-Match": "*", "X-Amz-Copy-Source-If-Match": `"` + object.Version + `"`}
	err = to.call(ctx, func(ctx context.Context, client *minio.Core) error {
		copied, err := client.CopyObject(ctx, b.location.Bucket, b.location.prefix()+key, to.location.Bucket, to.location.prefix()+toKey,
			conditions, minio.CopySrcOptions{}, minio.PutObjectOptions{})
		switch {
		case minio.ToErrorResponse(err).StatusCode == http.StatusPreconditionFailed:
			return final{ErrExists}
		case err == nil && copied.ETag == "": // a copy can fail after its status has been sent
			return errors.New("the copy was not completed")
		}
		return err
	})
	if err != nil && !errors.Is(err, ErrExists) {
		return to.location.failure(toKey, err)
	}
	// This also tells which of the two conditions failed.
	if now, err := b.Stat(ctx, key); err != nil || now.Version != object.Version {
		return cmp.Or(err, b.location.failure(key, errChanged))
	}
	if err != nil {
		return to.location.failure(toKey, err)
	}
	return b.Delete(ctx, key)
}
