package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// realIndex is Wang as the binary indexes it by default.
type realIndex struct {
	columns  []index.Column // the default method's, and the built-in ones
	model    []byte
	vectors  [][]byte
	builtins [][][]byte // by image, the values of the columns after the first, fingerprints first
}

func (s site) resources() *process.Resources { return process.New(s.store, 1, process.DefaultMemory) }

func (b *bench) realIndex() *realIndex {
	if b.real != nil {
		return b.real
	}
	s, n := b.folderSite(filepath.Join(b.folder, "real")), b.scaled(wangSize, 200)
	s.index(n, b.album(b.wang(n), n).folder, "--name", "c", "--full", "--threads", "0")
	snapshot := must(s.resources().Indexes.Of("c").Snapshot(b.ctx))
	r := &realIndex{columns: snapshot.Columns}
	model := r.columns[0].Model
	var err error
	r.model, _, err = storage.ReadAll(b.ctx, s.store, "indexes/c/data/"+model.SHA256, model.Size)
	check(err)
	for row := range n {
		r.vectors = append(r.vectors, must(snapshot.Signature(b.ctx, r.columns[0], row)))
		var values [][]byte
		for _, column := range r.columns[1:] {
			values = append(values, must(snapshot.Signature(b.ctx, column, row)))
		}
		r.builtins = append(r.builtins, values)
	}
	b.real = r
	return r
}

// row makes up the i-th image of a collection. Its vector is a real one with some of
// another and some noise mixed in, at the length of the first. It has no fingerprint.
func (r *realIndex) row(i int) index.Row {
	const noise = 10 // a third of a typical coordinate
	random := rand.New(rand.NewPCG(uint64(i), 0))
	first, second, weight := r.vectors[random.IntN(len(r.vectors))], r.vectors[random.IntN(len(r.vectors))], random.Float64()
	mixed, vector := make([]float64, len(first)), make([]byte, len(first))
	var wanted, energy float64
	for d := range mixed {
		own := float64(int8(first[d]))
		mixed[d] = own + weight*float64(int8(second[d])) + noise*random.NormFloat64()
		wanted, energy = wanted+own*own, energy+mixed[d]*mixed[d]
	}
	gain := math.Sqrt(wanted / energy)
	for d, value := range mixed {
		vector[d] = byte(int8(max(-127, min(127, math.Round(gain*value)))))
	}
	sum := sha256.Sum256(vector)
	entry := index.Entry{ID: index.FirstID(1) + index.ID(i), Key: keyOf(i), Version: hex.EncodeToString(sum[16:]), Size: 30_000, Width: 384, Height: 256, Digest: index.Digest(sum[:16])}
	return index.Row{Entry: entry, Signatures: [][]byte{vector}}
}

// synthesize publishes a collection of n made-up images, which have no files.
func (s site) synthesize(name string, n int) { s.publish(name, s.TempDir(), n, s.realIndex().row) }

// publish writes a collection's index as a compaction leaves it. rowAt is called
// from several goroutines.
func (s site) publish(name, source string, n int, rowAt func(i int) index.Row) {
	const segmentRows = 8192
	real, x := s.realIndex(), s.resources().Indexes.Of(name)
	must(x.WriteData(s.ctx, real.model))

	layer := make(index.Layer, (n+segmentRows-1)/segmentRows)
	group, ctx := errgroup.WithContext(s.ctx)
	group.SetLimit(runtime.NumCPU())
	for segment := range layer {
		group.Go(func() (err error) {
			var rows []index.Row
			for i := segment * segmentRows; i < n && len(rows) < segmentRows; i++ {
				rows = append(rows, rowAt(i))
			}
			layer[segment], err = writeSegment(ctx, x, real.columns, rows)
			return err
		})
	}
	check(group.Wait())
	s.publishLayer(name, source, real.columns, layer)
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
