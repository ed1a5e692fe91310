package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/storage"
)

const wangSize = 1000

func glob(parts ...string) []string {
	pattern := filepath.Join(parts...)
	files := must(filepath.Glob(pattern))
	require(len(files) > 0, "there is no %s", pattern)
	return files
}

// wang returns n of Wang's photos, drawn evenly from its classes.
func (s *suite) wang(n int) []string {
	all := glob(s.data, "wang", "*", "*.jpg")
	files := make([]string, n)
	for i := range files {
		files[i] = all[i*len(all)/n]
	}
	return files
}

// keyOf names the i-th image of a source. Keys sort as their numbers do.
func keyOf(i int) string { return fmt.Sprintf("photos/%04d/IMG_%07d.jpg", i/1000, i) }

// album is a folder in which some files stand over and over, as hard links to copies.
type album struct {
	folder string
	size   int
	copies []string
}

func (b *bench) album(files []string, size int) album {
	a := album{folder: b.TempDir(), size: size}
	for i := range size {
		key := strings.TrimSuffix(keyOf(i), ".jpg") + filepath.Ext(files[i%len(files)])
		path := filepath.Join(a.folder, key)
		if i < len(files) {
			harness.Write(b, a.folder, key, must(os.ReadFile(files[i])))
			a.copies = append(a.copies, path)
			continue
		}
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		check(os.Link(a.copies[i%len(files)], path))
	}
	return a
}

// indexing is the CPU time of `nearset index` for one image.
type indexing struct {
	first  time.Duration // with the fit
	fitted time.Duration
}

// timeIndexing makes a new collection of an album. It then pads files with a byte, so that
// a reindex does all but the fit again: two in five of them, or all if they are too few to refit for.
func (b *bench) timeIndexing(a album, flags ...string) indexing {
	s := b.folderSite(b.TempDir())
	_, first := s.index(a.size, append([]string{a.folder, "--name", "c"}, flags...)...)
	padded, changed := a.copies, a.size
	if len(a.copies) >= 20 {
		padded = a.copies[:len(a.copies)*2/5]
		changed = len(padded) * a.size / len(a.copies)
	}
	fitted := b.best(func() cost {
		for _, path := range padded {
			check(os.Truncate(path, must(os.Stat(path)).Size()+1))
		}
		result, spent := s.index(changed, "--name", "c")
		require(len(result.Fitted) == 0, "the reindex fitted %v again", result.Fitted)
		return spent
	})
	return indexing{per(first.cpu, a.size), per(fitted.cpu, changed)}
}

// upload stores the contents over and over, until there are n objects or the time
// is up, and returns how many there are.
func (b *bench) upload(bucket storage.Bucket, contents [][]byte, n int, limit time.Duration) (stored int) {
	group, ctx := errgroup.WithContext(b.ctx)
	group.SetLimit(16)
	for began := time.Now(); stored < n && time.Since(began) < limit && ctx.Err() == nil; stored++ {
		key, data := keyOf(stored), contents[stored%len(contents)]
		group.Go(func() error { return bucket.Put(ctx, key, bytes.NewReader(data), int64(len(data))) })
	}
	check(group.Wait())
	return stored
}

func readAll(files []string) (contents [][]byte) {
	for _, file := range files {
		contents = append(contents, must(os.ReadFile(file)))
	}
	return contents
}
