package main

import (
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/tasks"
)

// lookalikes counts the false matches among pictures that share much, of which none was made from another.
func lookalikes(b *bench) {
	photos := readAll(slices.Concat(b.halfOfPhotos(b.tuning), b.halfOfPhotos(!b.tuning)))
	// Neighbours in a set are of one class, and so spread.
	photo := func(i int) image.Image { return specimen.Decode(photos[i/wangSize*wangSize+i*37%wangSize]) }
	seed := func(i int) uint64 {
		if b.tuning {
			return uint64(i) + 1<<32
		}
		return uint64(i)
	}
	for _, kind := range []struct {
		name string
		size int
		draw func(i int) *image.RGBA
	}{
		{"bottles on white", 300, func(i int) *image.RGBA { return specimen.Bottle(seed(i), photo(i)) }},
		{"shirts on white", 300, func(i int) *image.RGBA { return specimen.Shirt(seed(i), photo(i)) }},
		{"photos with one logo", 300, func(i int) *image.RGBA { return specimen.WithLogo(photo(i)) }},
		{"photos with one emoji", 300, func(i int) *image.RGBA { return specimen.WithEmoji(photo(i)) }},
		{"photos in one frame", 300, func(i int) *image.RGBA { return specimen.Framed(photo(i)) }},
		{"screenshots of one page", 1000, func(i int) *image.RGBA { return specimen.Posted(photo(i)) }},
	} {
		s, n := b.folderSite(b.TempDir()), b.scaled(kind.size, copyEvery)
		s.collect("c", "cch", drawAll(0, n, func(i int) []byte {
			if isCopy(i) {
				return specimen.JPEG(specimen.Scaled(kind.draw(i-1), 0.7), 80)
			}
			return specimen.JPEG(kind.draw(i), 85)
		}))
		result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "c")
		b.printGrouping("`duplicates` among "+count(n)+" "+kind.name, grouping{result, plantedCopies(n)}, spent.cpu)

		server := s.serve()
		uploads := drawAll(n, n+b.scaled(100, 20), func(i int) []byte { return specimen.JPEG(kind.draw(i), 85) })
		b.printFalselySeen("`check` a new one among them", server.checkAll("c", uploads))
		server.stop()
	}
}
