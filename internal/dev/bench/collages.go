package main

import (
	"context"
	"image"
	"math/rand/v2"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
)

// A large collection is crops and collages of the labelled photos: pictures of the size that
// fusion signs, made of one to four panels. Each panel is cut from a random place in a random photo.
const (
	collageWidth, collageHeight = 192, 128

	// photoSide is the longer side of a photo. A whole collage would cover about a third of it.
	photoSide = 320
)

var labelledSets = []string{"corel5k", "imagenette", "wang"}

func (s *suite) labelledPhotos() (files []string) {
	for _, set := range labelledSets {
		files = append(files, glob(s.data, set, "*", "*")...)
	}
	return files
}

// panel is a part of a collage.
type panel struct {
	image.Rectangle
	photo     int
	left, top float64 // where it is cut, in shares of the room that the photo leaves
}

// panelsOf lays out the i-th collage, by splitting its first panel up to three times.
func panelsOf(i, photos int) []panel {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	parts := []image.Rectangle{image.Rect(0, 0, collageWidth, collageHeight)}
	for range random.IntN(4) {
		first, second, share := parts[0], parts[0], 0.5+0.3*random.Float64()
		if first.Dx() > first.Dy() {
			first.Max.X = first.Min.X + int(share*float64(first.Dx()))
			second.Min.X = first.Max.X
		} else {
			first.Max.Y = first.Min.Y + int(share*float64(first.Dy()))
			second.Min.Y = first.Max.Y
		}
		parts[0] = first
		parts = append(parts, second)
	}
	panels := make([]panel, len(parts))
	for p, part := range parts {
		panels[p] = panel{part, random.IntN(photos), random.Float64(), random.Float64()}
	}
	return panels
}

// collages is the decoded photos. As a method.Sample, it is the first collages.
type collages struct {
	photos     []*picture.Picture
	sampleSize int
}

func (b *bench) newCollages(sampleSize int) collages {
	files := b.labelledPhotos()
	c := collages{make([]*picture.Picture, len(files)), sampleSize}
	check(inParallel(b.ctx, len(files), func(i int) error {
		data, err := os.ReadFile(files[i])
		if err != nil {
			return err
		}
		file, err := picture.Open(data)
		if err != nil {
			return err
		}
		defer file.Close()
		c.photos[i], err = file.Picture(photoSide)
		return err
	}))
	return c
}

func (c collages) draw(i int) *picture.Picture {
	const pixels = collageWidth * collageHeight
	drawn := &picture.Picture{Width: collageWidth, Height: collageHeight, R: make([]uint8, pixels), G: make([]uint8, pixels), B: make([]uint8, pixels)}
	for _, p := range panelsOf(i, len(c.photos)) {
		photo := c.photos[p.photo]
		width, height := min(p.Dx(), photo.Width), min(p.Dy(), photo.Height)
		left, top := int(p.left*float64(photo.Width-width)), int(p.top*float64(photo.Height-height))
		for y := range height {
			to, from := (p.Min.Y+y)*collageWidth+p.Min.X, (top+y)*photo.Width+left
			copy(drawn.R[to:], photo.R[from:][:width])
			copy(drawn.G[to:], photo.G[from:][:width])
			copy(drawn.B[to:], photo.B[from:][:width])
		}
	}
	return drawn
}

func (c collages) Len() int       { return c.sampleSize }
func (collages) Labels() []string { return nil }

func (c collages) Each(ctx context.Context, visit func(slot int, pic *picture.Picture)) error {
	return inParallel(ctx, c.sampleSize, func(i int) error {
		visit(i, c.draw(i))
		return nil
	})
}

// sign returns the signatures of the collages from ≤ i < to, end to end.
func (c collages) sign(ctx context.Context, m method.Embedding, from, to int) []byte {
	signatures := make([]byte, (to-from)*m.Dimensions())
	check(inParallel(ctx, to-from, func(i int) error {
		signature, err := method.SignOne(ctx, m, c.draw(from+i))
		copy(signatures[i*m.Dimensions():], signature)
		return err
	}))
	return signatures
}

// inParallel does count pieces of work on all the processors.
func inParallel(ctx context.Context, count int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	threads := runtime.GOMAXPROCS(0)
	for thread := range threads {
		group.Go(func() (err error) {
			for i := thread; i < count && err == nil; i += threads {
				if err = ctx.Err(); err == nil {
					err = work(i)
				}
			}
			return err
		})
	}
	return group.Wait()
}
