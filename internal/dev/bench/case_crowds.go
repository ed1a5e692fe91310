package main

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/tasks"
)

func crowds(b *bench) {
	s, photo := b.folderSite(b.TempDir()), must(os.ReadFile(b.wang(1)[0]))
	s.identicalFiles(photo, b.scaled(20_000, 100))
	s.framesOfOneScene(specimen.Decode(photo), b.scaled(5000, 100))
}

// identicalFiles hides a crop among them.
func (s site) identicalFiles(photo []byte, n int) {
	cropped := func(seed uint64) []byte {
		return specimen.JPEG(edit.Apply(specimen.Decode(photo), edit.Cropped, seed), 85)
	}
	folder := s.TempDir()
	s.writeFiles(folder, n, func(int) []byte { return photo })
	harness.Write(s, folder, "crop.jpg", cropped(1))
	s.index(n+1, folder, "--name", "twins", "--methods", "cch")
	result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "twins")
	require(len(result.Groups) == 1, "the identical files are in %d groups", len(result.Groups))
	s.note(fmt.Sprintf("`duplicates` among %s identical files and a crop", count(n)),
		fmt.Sprintf("%s; %s in the group, %s removable", brief(spent.cpu), count(len(result.Groups[0].Keys)), count(result.Copies)))

	check(os.Remove(filepath.Join(folder, "crop.jpg")))
	s.index(0, "--name", "twins")
	crops := drawAll(0, 20, func(i int) []byte { return cropped(uint64(i)) })
	s.checkCopies("`check` a crop among them", "twins", crops, func(c checked, i int) bool { return c.results[i].Seen })
}

// framesOfOneScene differ only in where a small figure stands. Every copy is a resized frame.
func (s site) framesOfOneScene(scene image.Image, n int) {
	figure := image.Pt(12, 20)
	room := scene.Bounds().Size().Sub(figure)
	frame := func(i int) *image.RGBA {
		at := image.Pt(i*7%room.X, i*13%(room.Y-1))
		return specimen.Box(specimen.Clone(scene), image.Rectangle{Min: at, Max: at.Add(figure)}, color.RGBA{200, 30, 30, 255})
	}
	resized := func(i int) []byte { return specimen.JPEG(specimen.Scaled(frame(i), 0.7), 85) }
	folder := s.TempDir()
	s.writeFiles(folder, n, func(i int) []byte {
		if isCopy(i) {
			return resized(i - 1)
		}
		return specimen.JPEG(frame(i), 90)
	})
	s.index(n, folder, "--name", "frames", "--methods", "cch")
	result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "frames")
	s.printGrouping("`duplicates` among "+count(n)+" frames of one scene", grouping{result, plantedCopies(n)}, spent.cpu)

	uploads := drawAll(0, n/copyEvery, func(i int) []byte { return resized(i * copyEvery) })
	s.checkCopies("`check` a resized frame among them", "frames", uploads, func(c checked, i int) bool { return c.found(i, keyOf(i*copyEvery)) })
}

func (s site) checkCopies(work, collection string, uploads [][]byte, isFound func(c checked, upload int) bool) {
	server := s.serve()
	defer server.stop()
	c, found := server.checkAll(collection, uploads), 0
	for i := range uploads {
		if isFound(c, i) {
			found++
		}
	}
	s.note(work, fmt.Sprintf("%d of %d found; %s each", found, len(uploads), brief(c.each)))
}
