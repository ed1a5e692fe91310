package main

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

const (
	blendWidth, blendHeight = fingerprint.Side / 2, fingerprint.Side / 3

	// Every copyEvery-th image is an edited copy of the one before it.
	copyEvery = 50
)

func isCopy(i int) bool { return i%copyEvery == copyEvery-1 }

// blender makes any number of unrelated pictures that load the inverted lists as photos do.
// Each is the mean of two photos, bent by waves so that no two pictures can be aligned.
type blender struct {
	photos   []*picture.Picture
	mirrored [blendWidth + 1][]int // thereAndBack of each size
}

func (b *bench) newBlender() *blender {
	blends := &blender{}
	for _, data := range readAll(glob(b.data, "corel5k", "*", "*")) {
		blends.photos = append(blends.photos, must(must(picture.Open(data)).Picture(blendWidth)))
	}
	for size := range blends.mirrored {
		blends.mirrored[size] = thereAndBack(size)
	}
	return blends
}

// thereAndBack counts up to size and down again, several times.
func thereAndBack(size int) []int {
	once := make([]int, 2*size)
	for i := range size {
		once[i], once[2*size-1-i] = i, i
	}
	return slices.Repeat(once, 4)
}

// file returns the i-th image.
func (b *blender) file(i int) []byte {
	if isCopy(i) {
		return b.copyOf(i - 1)
	}
	return b.original(i)
}

func (b *blender) original(i int) []byte { return specimen.JPEG(b.draw(i), 85) }

func (b *blender) copyOf(i int) []byte {
	kind := edit.Kinds[i/copyEvery%len(edit.Kinds)]
	return specimen.JPEG(edit.Apply(b.draw(i), kind, uint64(i)), 85)
}

func (b *blender) draw(seed int) *image.RGBA {
	blend := picture.Picture{
		Width: blendWidth, Height: blendHeight,
		R: b.channel(seed, func(p *picture.Picture) []uint8 { return p.R }),
		G: b.channel(seed, func(p *picture.Picture) []uint8 { return p.G }),
		B: b.channel(seed, func(p *picture.Picture) []uint8 { return p.B }),
	}
	return blend.Image()
}

// fingerprint takes that of a blend in grey, without the detour through a file.
func (b *blender) fingerprint(seed int) []byte {
	doubled := make([]uint8, 0, 4*blendWidth*blendHeight)
	for row := range slices.Chunk(b.channel(seed, (*picture.Picture).Grey), blendWidth) {
		for _, level := range row {
			doubled = append(doubled, level, level)
		}
		doubled = append(doubled, doubled[len(doubled)-2*blendWidth:]...)
	}
	return fingerprint.Make(&picture.Picture{Width: 2 * blendWidth, Height: 2 * blendHeight, R: doubled, G: doubled, B: doubled})
}

func (b *blender) channel(seed int, of func(*picture.Picture) []uint8) []uint8 {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	blend := make([]uint8, blendWidth*blendHeight)
	for range 2 {
		photo := b.photos[random.IntN(len(b.photos))]
		across, down := wave(random, blendHeight), wave(random, blendWidth)
		columns, rows := b.mirrored[photo.Width], b.mirrored[photo.Height]
		levels := of(photo)
		for y, shift := range across {
			line := blend[y*blendWidth:][:len(down)]
			for x := range line {
				line[x] += levels[rows[y+down[x]]*photo.Width+columns[x+shift]] / 2
			}
		}
	}
	return blend
}

// wave returns a shift for each row or column.
func wave(random *rand.Rand, length int) []int {
	start, phase, period := 100+random.IntN(300), 7*random.Float64(), 14+21*random.Float64()
	shifts := make([]int, length)
	for i := range shifts {
		at := float64(i) / period
		shifts[i] = start + int(0.7*period*(math.Sin(phase+at)+math.Sin(3*phase+at/1.7)))
	}
	return shifts
}
