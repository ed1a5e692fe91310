package main

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/embedding"
	"github.com/nearset-search/nearset/internal/method/fusion"
	"github.com/nearset-search/nearset/tasks"
)

const (
	million = 1_000_000

	fusionDimensions = 128
	wideDimensions   = 384
)

// kept is the path of something that is costly to make and is not timed.
func (b *bench) kept(name string) string { return filepath.Join(b.cached("vectors"), name) }

func readIfThere(path string) []byte {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		check(err)
	}
	return data
}

// signedCollages returns fusion's model of the collages, and its signatures of the first n.
// It signs only those that no earlier run has.
func (b *bench) signedCollages(n int) (model, signatures []byte) {
	const batch = 50_000
	const size = fusionDimensions
	params := fusion.Fusion.Defaults()
	modelPath, signaturesPath := b.kept("collages.model"), b.kept("collages.int8")
	model, signatures = readIfThere(modelPath), readIfThere(signaturesPath)
	if len(signatures) >= n*size {
		return model, signatures[:n*size]
	}
	pictures := b.newCollages(fusion.Fusion.SampleSize)
	if model == nil {
		model = must(fusion.Fusion.Fit(b.ctx, pictures, params))
		check(os.WriteFile(modelPath, model, 0o644))
	}
	signer := must(fusion.Fusion.New(params, model)).(method.Embedding)
	for from := len(signatures) / size; from < n; from += batch {
		signatures = append(signatures[:from*size], pictures.sign(b.ctx, signer, from, min(from+batch, n))...)
		check(os.WriteFile(signaturesPath, signatures, 0o644))
	}
	return model, signatures
}

// collageVectors returns the signatures of n collages. Past a million they are not signed, but
// drawn from the signed ones that have the same main photo and as many panels. Of any four of
// those, (a + b + c − d) / 2 has their mean and their covariance.
func (b *bench) collageVectors(n int) (model []byte, vectorOf func(i int) []byte) {
	signed := min(n, million)
	model, signatures := b.signedCollages(signed)
	row := func(i int) []byte { return signatures[i*fusionDimensions:][:fusionDimensions] }
	if n == signed {
		return model, row
	}
	type kind struct{ mainPhoto, panels int }
	photos, kinds, members := len(b.labelledPhotos()), make([]kind, signed), map[kind][]int{}
	for i := range kinds {
		panels := panelsOf(i, photos)
		kinds[i] = kind{panels[0].photo, len(panels)}
		members[kinds[i]] = append(members[kinds[i]], i)
	}
	encoder := must(fusion.Fusion.New(fusion.Fusion.Defaults(), model)).(method.Encoder)
	return model, func(i int) []byte {
		if i < signed {
			return row(i)
		}
		random, alike := rand.New(rand.NewPCG(uint64(i), 2)), members[kinds[i%signed]]
		sum := make([]float32, fusionDimensions)
		for _, sign := range []float32{1, 1, 1, -1} {
			for d, value := range row(alike[random.IntN(len(alike))]) {
				sum[d] += sign * float32(int8(value))
			}
		}
		return must(encoder.Encode(sum))
	}
}

var wideSpace = embedding.Space{Dimensions: wideDimensions}

// wideCollages returns vectors of 384 dimensions for n collages, as imported ones are stored.
// Half of each is its photos' dinov2 vectors, mixed by area. The other half, which tells crops
// apart, is its fusion signature in random directions.
func (b *bench) wideCollages(n int) []byte {
	path := b.kept("wide-collages.int8")
	if stored := readIfThere(path); len(stored) >= n*wideDimensions {
		return stored[:n*wideDimensions]
	}
	_, signatures := b.signedCollages(n)
	photos, random := b.embeddedPhotos(), rand.New(rand.NewPCG(3, 3))
	directions := make([]float32, wideDimensions*fusionDimensions)
	for i := range directions {
		directions[i] = float32(random.NormFloat64() / math.Sqrt(wideDimensions))
	}
	encoder := must(embedding.New(wideSpace, method.Definition{Params: embedding.Params}.Defaults()))
	stored := make([]byte, n*wideDimensions)
	check(inParallel(b.ctx, n, func(i int) error {
		mixed, crop := make([]float32, wideDimensions), make([]float32, wideDimensions)
		for _, p := range panelsOf(i, len(photos)) {
			area := float32(p.Dx() * p.Dy())
			for d, value := range photos[p.photo] {
				mixed[d] += area * value
			}
		}
		vector.MatVec(directions, method.UnitLength(method.SignedValues(signatures[i*fusionDimensions:][:fusionDimensions])), crop)
		for d, value := range method.UnitLength(mixed) {
			crop[d] += value
		}
		encoded, err := encoder.Encode(crop)
		copy(stored[i*wideDimensions:], encoded)
		return err
	}))
	check(os.WriteFile(path, stored, 0o644))
	return stored
}

// embeddedPhotos returns the dinov2 vector of each of the labelled photos.
func (b *bench) embeddedPhotos() (vectors [][]float32) {
	for _, set := range labelledSets {
		file := must(os.ReadFile(b.embedded(set) + ".npy"))
		check(must(npy.Open(bytes.NewReader(file), int64(len(file)))).Each(func(_ int, values []float32) error {
			vectors = append(vectors, slices.Clone(values))
			return nil
		}))
	}
	return vectors
}

// embedded exports a labelled set's dinov2 vectors, and returns the path of their files without its extension.
func (b *bench) embedded(set string) string {
	stem := b.kept(set)
	if _, err := os.Stat(stem + ".npy"); err != nil {
		s := b.folderSite(b.TempDir()).with(os.Environ()...).with("NEARSET_STORE=" + b.TempDir()) // for the runtime and the hub
		nearset[tasks.IndexResult](s, "index", filepath.Join(b.data, set), "--name", "c", "--methods", "dinov2")
		nearset[tasks.ExportResult](s, "export", "c", "--out", stem+".npy")
	}
	return stem
}
