package tidy

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/storage"
)

// sidecar is an XMP file. a.jpg.xmp belongs to a.jpg alone, but a.xmp is shared by
// a.jpg, a.heic, a.cr3 and so on.
type sidecar struct {
	item
	owners []string // in order
}

func stem(key string) string { return strings.TrimSuffix(key, path.Ext(key)) }

func findSidecars(ctx context.Context, bucket storage.Bucket, key string) (sidecars []sidecar, _ error) {
	for _, base := range slices.Compact([]string{key, stem(key)}) {
		// Only one spelling is taken, because on some disks both lead to one file.
		found, err := read(ctx, bucket, base+".xmp")
		if isGone(err) {
			found, err = read(ctx, bucket, base+".XMP")
		}
		if isGone(err) || errors.Is(err, storage.ErrLink) {
			continue
		}
		if err != nil {
			return nil, err
		}
		owners := []string{key}
		if base == stem(key) {
			if owners, err = filesOfStem(ctx, bucket, base); err != nil {
				return nil, err
			}
		}
		sidecars = append(sidecars, sidecar{found, owners})
	}
	return sidecars, nil
}

// filesOfStem lists the files that share a sidecar.
func filesOfStem(ctx context.Context, bucket storage.Bucket, base string) (keys []string, _ error) {
	if _, err := bucket.Stat(ctx, base); err == nil {
		keys = append(keys, base)
	}
	for object, err := range bucket.List(ctx, base+".", "") {
		if err != nil {
			return nil, err
		}
		if stem(object.Key) == base && !strings.EqualFold(path.Ext(object.Key), ".xmp") {
			keys = append(keys, object.Key)
		}
	}
	return keys, nil
}

// leavesWith is true of the last of its owners, if all of them are planned to move.
func (s sidecar) leavesWith(key string, planned map[string]bool) bool {
	stays := func(owner string) bool { return !planned[owner] }
	return slices.Index(s.owners, key) == len(s.owners)-1 && !slices.ContainsFunc(s.owners, stays)
}

// stillNeeded reports whether an owner other than key has stayed behind after all.
func (s sidecar) stillNeeded(ctx context.Context, bucket storage.Bucket, key string) bool {
	return slices.ContainsFunc(s.owners, func(owner string) bool {
		if owner == key {
			return false
		}
		_, err := bucket.Stat(ctx, owner)
		return !isGone(err)
	})
}
