package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/method/fusion"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
)

const segmentRows = 8192

// The images of a written collection have this many sizes, from leastSize up, for filters to choose among.
const leastSize, sizes = 30_000, 10_000

func (s site) resources() *process.Resources { return process.New(s.store, 1, process.DefaultMemory) }

// builtins is the columns that every index has beside its method's, and their values for some of Wang's photos.
type builtins struct {
	columns []index.Column
	values  [][][]byte // by image
}

func (b *bench) builtins() (found builtins) {
	const n = 100
	s := b.folderSite(b.TempDir())
	s.index(n, b.album(b.wang(n), n).folder, "--name", "c", "--methods", "cch")
	snapshot := must(s.resources().Indexes.Of("c").Snapshot(b.ctx))
	found.columns = snapshot.Columns[1:]
	for row := range n {
		var values [][]byte
		for _, column := range found.columns {
			values = append(values, must(snapshot.Signature(b.ctx, column, row)))
		}
		found.values = append(found.values, values)
	}
	return found
}

// rowWith returns the i-th image of a written collection, which has no file and no fingerprint.
func rowWith(i int, vector []byte) index.Row {
	sum := sha256.Sum256(vector)
	entry := index.Entry{
		ID: index.FirstID(1) + index.ID(i), Key: keyOf(i), Version: hex.EncodeToString(sum[16:]),
		Size: leastSize + int64(i%sizes), Width: collageWidth, Height: collageHeight, Digest: index.Digest(sum[:16]),
	}
	return index.Row{Entry: entry, Signatures: [][]byte{vector}}
}

// collageSite has the collection "c" of n collages, in the cache. It is not to be changed.
func (b *bench) collageSite(n int) site {
	return b.keptSite(fmt.Sprint("collages-", n), func(s site, source string) { s.publishCollages("c", source, n, nil) })
}

func (b *bench) keptSite(name string, write func(s site, source string)) site {
	s := b.folderSite(filepath.Join(b.cached(name), "store"))
	remembered(filepath.Join(b.cached(name), "built"), func() bool {
		write(s, b.cached(filepath.Join(name, "source")))
		return true
	})
	return s
}

// synthesize publishes a collection of n collages, whose source is empty.
func (s site) synthesize(name string, n int) { s.publishCollages(name, s.TempDir(), n, nil) }

// publishCollages writes an index by the default method. If there is a complete, it finishes each
// row, given the values of some image's other columns.
func (s site) publishCollages(name, source string, n int, complete func(i int, row *index.Row, others [][]byte)) {
	model, vectorOf := s.collageVectors(n)
	fitted := index.Model{FittedOn: n, NewFrom: index.FirstID(2), FitRevision: fusion.Fusion.FitRevision}
	fitted.Ref = must(s.resources().Indexes.Of(name).WriteData(s.ctx, model))
	others := s.builtins()
	columns := append([]index.Column{measure.NewColumn(fusion.Fusion, fusion.Fusion.Defaults(), &fitted)}, others.columns...)
	s.publish(name, source, columns, n, func(i int) index.Row {
		row := rowWith(i, vectorOf(i))
		if complete != nil {
			complete(i, &row, others.values[i%len(others.values)])
		}
		return row
	})
}

// publish writes a collection's index as a compaction leaves it. rowAt is called
// from several goroutines.
func (s site) publish(name, source string, columns []index.Column, n int, rowAt func(i int) index.Row) {
	x, layer := s.resources().Indexes.Of(name), make(index.Layer, (n+segmentRows-1)/segmentRows)
	check(inParallel(s.ctx, len(layer), func(segment int) (err error) {
		layer[segment], err = writeSegment(s.ctx, x, columns, rowsOfSegment(segment, n, rowAt))
		return err
	}))
	s.publishLayer(name, source, columns, layer)
}

func rowsOfSegment(segment, n int, rowAt func(i int) index.Row) (rows []index.Row) {
	for i := segment * segmentRows; i < n && len(rows) < segmentRows; i++ {
		rows = append(rows, rowAt(i))
	}
	return rows
}

func writeSegment(ctx context.Context, x index.Index, columns []index.Column, rows []index.Row) (index.Segment, error) {
	segment, err := x.WriteSegment(ctx, index.IDs(columns), rows)
	if err == nil && segment.LacksPostings(measure.Fingerprints.ID) {
		segment.Postings, err = copies.WritePostings(ctx, x, segment)
	}
	return segment, err
}

// publishLayer makes a collection of one layer of images. The first column is its method's.
func (s site) publishLayer(name, source string, columns []index.Column, layer index.Layer) {
	check(collection.Collection{Name: name, Source: source, Methods: []string{columns[0].Method}}.Save(s.ctx, s.store))
	x := s.resources().Indexes.Of(name)
	writer := must(x.Lock(s.ctx, func() {}))
	defer writer.Unlock(s.ctx)
	manifest := index.Manifest{Generation: 1, Source: source, Columns: columns, Layers: []index.Layer{layer}}
	for _, segment := range layer {
		manifest.Images += segment.Images
	}
	lists := inverted.Builder{Resources: s.resources(), Index: x}
	must(lists.Complete(s.ctx, &manifest))
	check(writer.Publish(s.ctx, manifest))
	check(writer.Collect(s.ctx, lists.Temporary))
}
