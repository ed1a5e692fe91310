package storage

import (
	"context"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"
)

// Identity says which file or object a key leads to. Compare identities only within
// the process that made them.
type Identity struct {
	Object

	// Links is how many names the file has. Removing one of several frees no space.
	Links int

	file    fs.FileInfo // nil in S3
	fullKey string      // in S3, from the top of the bucket
	bucket  string
}

// SameFile reports whether two keys lead to one file or object. In doubt, they do.
func (a Identity) SameFile(b Identity) bool {
	if a.file != nil && b.file != nil {
		// A share that is mounted twice has two device numbers, but shows one inode and one change time.
		_, inode := changeStamp(a.file)
		return os.SameFile(a.file, b.file) || inode != 0 && a.Version == b.Version
	}
	if a.file != nil || b.file != nil || a.fullKey != b.fullKey {
		return false
	}
	// The alias of an access point is another name for its bucket.
	return a.bucket == b.bucket || a.Version == b.Version && a.Modified.Equal(b.Modified) && (isAlias(a.bucket) || isAlias(b.bucket))
}

// Hash is equal for identities that are the same file, and seldom for others.
func (a Identity) Hash() uint64 {
	if a.file == nil {
		return xxhash.Sum64String(a.fullKey)
	}
	if _, inode := changeStamp(a.file); inode != 0 {
		return inode
	}
	return xxhash.Sum64String(a.Version)
}

func (f folder) Identify(ctx context.Context, key string) (Identity, error) {
	file, info, err := f.openFile(ctx, key)
	if err != nil {
		return Identity{}, err
	}
	defer file.Close()
	links, err := linkCount(file, info)
	return Identity{Object: describeFile(key, info, birthStamp(file, "", info)), Links: links, file: info}, f.Location().failure(key, err)
}

func (b *s3Bucket) Identify(ctx context.Context, key string) (Identity, error) {
	object, err := b.Stat(ctx, key)
	return Identity{Object: object, Links: 1, bucket: b.location.Bucket, fullKey: b.location.prefix() + key}, err
}
