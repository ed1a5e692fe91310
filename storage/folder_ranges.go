package storage

import (
	"context"
	"os"
	"path"
	"slices"
	"sync"
)

func (f folder) readRanges(ctx context.Context, ranges []Range, use RangeFunc) error {
	const readsInTurn, threads = 64, 16
	batches := slices.Collect(slices.Chunk(joinRanges(ranges, 0), readsInTurn))
	return inParallel(ctx, batches, threads, func(ctx context.Context, reads []joinedRanges) error {
		reader := rangeReader{folder: f}
		defer reader.close()
		for _, read := range reads {
			data, err := reader.read(ctx, read.Range)
			if err := read.handOut(data, err, use); err != nil {
				return err
			}
		}
		return nil
	})
}

// rangeReader reads ranges of a folder's files in turn. It keeps the last file and its
// subfolder open, since opening them costs many times what a short read does.
type rangeReader struct {
	folder

	parentPath string
	parent     *os.Root

	key  string
	file *os.File
	size int64

	buffer *[]byte
}

var spareBuffers = sync.Pool{New: func() any { return new([]byte) }}

// read returns bytes that last until the next call.
func (r *rangeReader) read(ctx context.Context, wanted Range) (data []byte, err error) {
	defer func() { err = r.Location().failure(wanted.Key, err) }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.file == nil || r.key != wanted.Key {
		if err := r.open(ctx, wanted.Key); err != nil {
			return nil, err
		}
	}
	if wanted.Offset < 0 || wanted.Length < 0 || wanted.Length > r.size-wanted.Offset {
		return nil, ErrRange
	}
	if r.buffer == nil {
		r.buffer = spareBuffers.Get().(*[]byte)
	}
	*r.buffer = slices.Grow((*r.buffer)[:0], int(wanted.Length))[:wanted.Length]
	_, err = r.file.ReadAt(*r.buffer, wanted.Offset)
	return *r.buffer, err
}

func (r *rangeReader) open(ctx context.Context, key string) error {
	r.closeFile()
	if !validFileKey(key) {
		return ErrNotFound
	}
	parentPath, name := path.Split(key)
	if r.parent == nil || r.parentPath != parentPath {
		if err := r.openParent(ctx, parentPath); err != nil {
			return err
		}
	}
	file, info, err := openIn(r.parent, name)
	if err != nil {
		return fileCause(err)
	}
	r.key = key
	r.file = file
	r.size = info.Size()
	return nil
}

func (r *rangeReader) openParent(ctx context.Context, parentPath string) error {
	r.closeParent()
	r.parentPath = parentPath
	return r.confined(ctx, func(root *os.Root) (err error) {
		if r.parent, err = root.OpenRoot(parentPath + "."); isAbsent(err) {
			return ErrNotFound
		}
		return err
	})
}

func (r *rangeReader) closeFile() {
	if r.file != nil {
		_ = r.file.Close()
		r.file = nil
	}
}

func (r *rangeReader) closeParent() {
	if r.parent != nil {
		_ = r.parent.Close()
		r.parent = nil
	}
}

func (r *rangeReader) close() {
	r.closeFile()
	r.closeParent()
	if r.buffer != nil {
		spareBuffers.Put(r.buffer)
	}
}
