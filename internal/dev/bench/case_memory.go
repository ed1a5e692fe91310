package main

import (
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Every copyEvery-th image is an edited copy of the one before it.
const copyEvery = 50

func workerMemory(b *bench) {
	n, s := b.scaled(100_000, 1000), b.bucketSite(testenv.MinIO(b), "store")
	var photos []*image.RGBA
	for _, data := range readAll(b.wang(b.scaled(wangSize, 200))) {
		photos = append(photos, must(must(picture.Open(data)).Picture(2*sketch.Side)).Image())
	}
	real := b.realIndex()
	s.publish("c", b.TempDir(), n, func(i int) index.Row {
		var img image.Image
		if i%copyEvery == copyEvery-1 {
			img = edit.Apply(collage(photos, i-1), edit.Kinds[i/copyEvery%len(edit.Kinds)], uint64(i))
		} else {
			img = collage(photos, i)
		}
		r := real.row(i)
		r.Width, r.Height = img.Bounds().Dx(), img.Bounds().Dy()
		r.Signatures = append(r.Signatures, sketch.Make(picture.FromImage(img, sketch.Side)))
		r.Signatures = append(r.Signatures, real.builtins[0][1:]...)
		return r
	})

	s.onTwoWorkers("Top 20 of each of "+count(n)+" images", func(s site) cost { return s.top20(n) })

	var result tasks.DuplicatesResult
	work := "Duplicates among " + count(n) + " images"
	s.onTwoWorkers(work, func(s site) (spent cost) {
		result, spent = nearset[tasks.DuplicatesResult](s, "duplicates", "c")
		return spent
	})
	found := 0
	for i := copyEvery - 1; i < n; i += copyEvery {
		copied, original := keyOf(i), keyOf(i-1)
		if slices.ContainsFunc(result.Groups, func(g tasks.DuplicateGroup) bool {
			return slices.Contains(g.Keys, copied) && slices.Contains(g.Keys, original)
		}) {
			found++
		}
	}
	b.note(work+": planted copies", fmt.Sprintf("%s of %s found, and %s others", count(found), count(n/copyEvery), count(result.Copies-found)))
}

func (s site) onTwoWorkers(work string, job func(site) cost) {
	c := s.cluster(2)
	defer c.stop()
	wall := job(c.site).wall
	var cpu time.Duration
	var peak uint64
	for _, worker := range c.workers {
		cpu, peak = cpu+worker.cpu(), max(peak, worker.peak())
	}
	s.note(work+" on two workers", fmt.Sprintf("%s; wall %s", brief(cpu), brief(wall)))
	s.underGigabyte(work+": the larger worker's peak memory", peak)
}

// collage draws the seed's picture: pieces of four photos that meet at some point.
func collage(photos []*image.RGBA, seed int) *image.RGBA {
	const w, h = sketch.Side, sketch.Side * 2 / 3
	random, img := rand.New(rand.NewPCG(uint64(seed), 1)), image.NewRGBA(image.Rect(0, 0, w, h))
	x, y := w/4+random.IntN(w/2), h/4+random.IntN(h/2)
	for _, corner := range []image.Point{{0, 0}, {w, 0}, {0, h}, {w, h}} {
		piece, photo := image.Rect(corner.X, corner.Y, x, y), photos[random.IntN(len(photos))]
		room := photo.Rect.Size().Sub(piece.Size())
		draw.Draw(img, piece, photo, image.Pt(random.IntN(room.X), random.IntN(room.Y)), draw.Src)
	}
	return img
}
