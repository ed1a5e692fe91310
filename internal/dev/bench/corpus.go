package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// mostFiles is the size up to which every image of a corpus is a file. In a larger one only
// the copies and their originals are, and the others are fingerprinted as they are drawn.
const mostFiles = 100_000

// corpus is a site whose collection "c" has many blends.
type corpus struct {
	site
	home   string // in the cache
	size   int
	blends *blender
}

func (c corpus) source() string { return filepath.Join(c.home, "source") }

// cached returns a folder that the next run finds again, if there is a -cache.
func (b *bench) cached(name string) string {
	folder := filepath.Join(b.cache, name)
	if b.cache == "" {
		folder = filepath.Join(b.folder, name)
	}
	check(os.MkdirAll(folder, 0o755))
	return folder
}

// remembered returns what compute returned when it last ran to its end for this file.
func remembered[T any](file string, compute func() T) (value T) {
	if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &value) == nil {
		return value
	}
	value = compute()
	check(os.WriteFile(file, must(json.Marshal(value)), 0o644))
	return value
}

// corpus builds one, or goes on from where an earlier run stopped.
func (b *bench) corpus(size int, blends *blender) corpus {
	c := corpus{home: b.cached(fmt.Sprint("blends-", size)), size: size, blends: blends}
	c.site = b.folderSite(filepath.Join(c.home, "store"))
	remembered(filepath.Join(c.home, "built"), func() bool {
		if size <= mostFiles {
			c.indexFiles("c", func(int) bool { return true })
		} else {
			c.indexFiles("pairs", func(i int) bool { return isCopy(i) || isCopy(i+1) })
			c.drawAround("pairs")
		}
		return true
	})
	return c
}

// extraFolder holds the files of the source that a run adds to the blends.
const extraFolder = "real"

// setExtras makes those the given files, by key. It indexes only their keys, since most others may have no file.
func (c corpus) setExtras(files map[string][]byte) {
	var changed []string
	for _, path := range must(filepath.Glob(filepath.Join(c.source(), extraFolder, "*"))) {
		key := extraFolder + "/" + filepath.Base(path)
		if !bytes.Equal(files[key], must(os.ReadFile(path))) {
			check(os.Remove(path))
			changed = append(changed, "--key", key)
		}
	}
	for key, data := range files {
		if _, err := os.Stat(filepath.Join(c.source(), key)); err != nil {
			harness.Write(c, c.source(), key, data)
			changed = append(changed, "--key", key)
		}
	}
	for flags := range slices.Chunk(changed, 2*1000) {
		nearset[tasks.IndexResult](c.site, append([]string{"index", "--name", "c"}, flags...)...)
	}
}

func (c corpus) indexFiles(collection string, isFile func(i int) bool) {
	c.writeFiles(c.source(), c.size, func(i int) []byte {
		if _, err := os.Stat(filepath.Join(c.source(), keyOf(i))); err == nil || !isFile(i) {
			return nil
		}
		return c.blends.file(i)
	})
	nearset[tasks.IndexResult](c.site, "index", c.source(), "--name", collection, "--methods", "cch")
}

// writeFiles stores the images that file does not return nil for.
func (b *bench) writeFiles(folder string, n int, file func(i int) []byte) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		check(b.ctx.Err())
		path := filepath.Join(folder, keyOf(i))
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		group.Go(func() error {
			if data := file(i); data != nil {
				return os.WriteFile(path, data, 0o644)
			}
			return nil
		})
	}
	check(group.Wait())
}

// drawAround publishes "c" with the images of another collection, and a drawn row for every other key.
func (c corpus) drawAround(collection string) {
	const segmentRows = 4000 // as many as a compaction puts in one
	indexes := c.resources().Indexes
	indexed := must(indexes.Of(collection).Snapshot(c.ctx))
	columns := index.IDs(indexed.Columns)
	rowOfFile := func(row int) index.Row {
		r := index.Row{Entry: must(indexed.EntryAt(c.ctx, row))}
		for _, column := range indexed.Columns {
			r.Signatures = append(r.Signatures, must(indexed.Signature(c.ctx, column, row)))
		}
		return r
	}
	pattern := rowOfFile(0)
	rowAt := func(i int) (r index.Row) {
		if fromEnd := copyEvery - i%copyEvery; fromEnd <= 2 {
			r = rowOfFile(2*(i/copyEvery+1) - fromEnd)
		} else {
			stored := c.blends.fingerprint(i)
			r = index.Row{Entry: pattern.Entry, Signatures: slices.Clone(pattern.Signatures)}
			r.Key, r.Digest = keyOf(i), index.DigestOf(stored)
			r.Signatures[slices.Index(columns, measure.Fingerprints.ID)] = stored
		}
		r.ID = index.FirstID(1) + index.ID(i)
		return r
	}

	var layer index.Layer
	for from := 0; from < c.size; from += segmentRows {
		layer = append(layer, remembered(filepath.Join(c.home, fmt.Sprint("segment-", from)), func() index.Segment {
			var rows []index.Row
			for i := from; i < min(from+segmentRows, c.size); i++ {
				rows = append(rows, rowAt(i))
			}
			return must(writeSegment(c.ctx, indexes.Of("c"), indexed.Columns, rows))
		}))
	}
	c.publishLayer("c", c.source(), indexed.Columns, layer)
}
