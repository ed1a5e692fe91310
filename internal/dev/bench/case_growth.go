package main

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/tasks"
)

// Every copyEvery-th image is an edited copy of the one before it.
const copyEvery = 50

// manyImages times check and duplicates on as many files as -images says.
func manyImages(b *bench) {
	n, folder, blends := b.scaled(b.images, 1000), b.TempDir(), b.newBlender()
	b.writeFiles(folder, n, blends.file)
	work := count(n) + " images: "

	s := b.folderSite(b.TempDir())
	_, indexing := s.index(n, folder, "--name", "c")
	b.note(work+"index, per image", brief(per(indexing.cpu, n)))
	stored := uint64(must(s.resources().Indexes.Of("c").Latest(b.ctx)).Size()) / uint64(n)
	b.print(row{work: work + "stored, per image", target: "≤ 7 kB", ours: humanize.Bytes(stored), missed: stored > 7000})
	s.timeChecks(work, n, blends)

	c := s.cluster(1)
	search := func() (tasks.DuplicatesResult, time.Duration) {
		before := c.workers[0].cpu()
		result, _ := nearset[tasks.DuplicatesResult](c.site, "duplicates", "c")
		return result, c.workers[0].cpu() - before
	}
	result, first := search()
	b.note(work+"first `duplicates`", brief(first)+"; "+plantedIn(result, n))
	b.underGigabyte(work+"the worker's peak memory", c.workers[0].peak())
	if b.released != "" {
		b.slower(work+"first `duplicates`", first, b.releasedDuplicates(folder, n), 0.5)
	}

	harness.Write(b, folder, "new.jpg", blends.file(n*copyEvery))
	harness.Write(b, folder, "new copy.jpg", blends.copyOf(1))
	check(os.Remove(filepath.Join(folder, keyOf(2))))
	s.index(2, "--name", "c")
	_, later := search()
	b.slower(work+"`duplicates` after three changes", later, rival{"the first", first}, 0.05)
}

func (s site) timeChecks(work string, n int, blends blender) {
	server, url := s.start("serving on ", "serve", "--listen", "127.0.0.1:0")
	defer server.stop()
	s.check(url, "c", blends.file(0))
	for _, kind := range []struct {
		name string
		file func(turn int) []byte
	}{
		{"a new image", func(turn int) []byte { return blends.file((n + turn) * copyEvery) }},
		{"a copy", func(turn int) []byte { return blends.copyOf(turn % (n / copyEvery) * copyEvery) }},
	} {
		uploads, seen, before := s.scaled(300, 50), 0, server.cpu()
		for turn := range uploads {
			if s.check(url, "c", kind.file(turn)).Seen {
				seen++
			}
		}
		s.sooner(fmt.Sprintf("%s`check` %s (%d of %d seen)", work, kind.name, seen, uploads), per(server.cpu()-before, uploads), 30*time.Millisecond)
	}
}

func (b *bench) releasedDuplicates(folder string, n int) rival {
	earlier := *b.suite
	earlier.binary = b.released
	s := (&bench{&earlier, b.scope, 1}).folderSite(b.TempDir())
	_, indexing := s.index(n, folder, "--name", "c")
	result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "c")
	b.print(row{work: count(n) + " images: the release's index, per image; its `duplicates`", peer: brief(per(indexing.cpu, n)) + "; " + plantedIn(result, n)})
	return rival{"the release", spent.cpu}
}

func plantedIn(result tasks.DuplicatesResult, n int) string {
	groupOf, pairs := map[string]int{}, 0
	for number, group := range result.Groups {
		pairs += len(group.Keys) - 1
		for _, key := range group.Keys {
			groupOf[key] = number + 1
		}
	}
	found := 0
	for i := copyEvery - 1; i < n; i += copyEvery {
		if group := groupOf[keyOf(i)]; group != 0 && group == groupOf[keyOf(i-1)] {
			found++
		}
	}
	return fmt.Sprintf("%s of %s copies found, and %s other pairs", count(found), count(n/copyEvery), count(pairs-found))
}

// crowds times duplicates on one file over and over, and on the frames of one scene.
func crowds(b *bench) {
	s, twins := b.folderSite(b.TempDir()), b.scaled(20_000, 100)
	s.index(twins, b.album([]string{glob(b.data, "corel5k", "*", "*")[0]}, twins).folder, "--name", "twins", "--methods", "cch")
	_, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "twins")
	b.note("`duplicates` among "+count(twins)+" identical files", brief(spent.cpu))

	n, folder, scene := b.scaled(5000, 100), b.TempDir(), b.newBlender().photos[0]
	frame := func(i int) *image.RGBA {
		walker := image.Rect(0, 0, 12, 20).Add(image.Pt(i*7%(scene.Rect.Dx()-12), i*13%(scene.Rect.Dy()-20)))
		return specimen.Box(specimen.Scaled(scene, 1), walker, color.RGBA{200, 30, 30, 255})
	}
	b.writeFiles(folder, n, func(i int) []byte {
		if i%copyEvery == copyEvery-1 {
			return specimen.JPEG(specimen.Scaled(frame(i-1), 0.7), 85)
		}
		return specimen.JPEG(frame(i), 90)
	})
	s.index(n, folder, "--name", "frames", "--methods", "cch")
	result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "frames", "--match", "copy")
	b.note("`duplicates --match copy` among "+count(n)+" frames of one scene", brief(spent.cpu)+"; "+plantedIn(result, n))
}

func (b *bench) writeFiles(folder string, n int, file func(i int) []byte) {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i := range n {
		path := filepath.Join(folder, keyOf(i))
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		group.Go(func() error { return os.WriteFile(path, file(i), 0o644) })
	}
	check(group.Wait())
}

// blender makes any number of unrelated pictures that have the texture of photos.
type blender struct{ photos []*image.RGBA }

func (b *bench) newBlender() (blends blender) {
	for _, data := range readAll(b.wang(wangSize)) {
		blends.photos = append(blends.photos, must(must(picture.Open(data)).Picture(384)).Image())
	}
	return blends
}

func (b blender) file(i int) []byte {
	if i%copyEvery == copyEvery-1 {
		return b.copyOf(i - 1)
	}
	return specimen.JPEG(b.draw(i), 85)
}

func (b blender) copyOf(i int) []byte {
	return specimen.JPEG(edit.Apply(b.draw(i), edit.Kinds[i/copyEvery%len(edit.Kinds)], uint64(i)), 85)
}

// draw averages two photos, each bent by waves of its own so that no two pictures can be aligned.
func (b blender) draw(seed int) *image.RGBA {
	const width, height = 256, 192
	random, img := rand.New(rand.NewPCG(uint64(seed), 1)), image.NewRGBA(image.Rect(0, 0, width, height))
	wave := func(length int) []int {
		shifts, start, phase, period := make([]int, length), 100+random.IntN(400), 7*random.Float64(), 8+12*random.Float64()
		for i := range shifts {
			shifts[i] = start + int(period*math.Sin(phase+float64(i)/period)+period*math.Sin(3*phase+float64(i)/(1.7*period)))
		}
		return shifts
	}
	for range 2 {
		photo, across, down := b.photos[random.IntN(len(b.photos))], wave(height), wave(width)
		columns, rows := thereAndBack(photo.Rect.Dx()), thereAndBack(photo.Rect.Dy())
		for y := range height {
			for x := range width {
				from, to := photo.Pix[photo.PixOffset(columns[x+across[y]], rows[y+down[x]]):], img.Pix[img.PixOffset(x, y):]
				for channel := range 3 {
					to[channel] += from[channel] / 2
				}
				to[3] = 255
			}
		}
	}
	return img
}

// thereAndBack counts up to size and down again, several times.
func thereAndBack(size int) []int {
	once := make([]int, 2*size)
	for i := range size {
		once[i], once[2*size-1-i] = i, i
	}
	return slices.Repeat(once, 4)
}
