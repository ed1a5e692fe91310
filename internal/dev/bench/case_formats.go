package main

import (
	"fmt"
	"os"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method/fusion"
)

// otherFormats times the way from a file to the picture that is signed, which is all that
// differs from a JPEG's. The peers only decode; our time includes the scaling.
func otherFormats(b *bench) {
	small, large := b.wang(b.scaled(200, 20)), glob(b.data, "large", "jolla.jpg")
	for _, kind := range []struct {
		name, format string
		sources      []string
		peer         string
		target       float64
	}{
		{"a small PNG", "png", small, "Pillow", 1},
		{"a large PNG", "png", large, "Pillow", 1},
		{"a small WebP", "webp", small, "Pillow", 1},
		{"a large WebP", "webp", large, "Pillow", 1},
		{"a small lossless WebP", "lossless.webp", small[:len(small)/5], "Pillow", 1},
		{"a small HEIC", "heic", small[:len(small)/10], "libheif", 1.3},
	} {
		folder := b.TempDir()
		b.peer("convert", append([]string{folder, kind.format}, kind.sources...)...)
		files := glob(folder, "*")
		b.slower("Decode and scale "+kind.name, b.timePictures(files, fusion.Fusion.Side), b.decodedBy(kind.peer, files), kind.target)
	}

	avif := glob(b.data, "formats", "avif", "8bit-sRGB.avif")
	b.slower("Decode and scale an AVIF photo", b.timePictures(avif, fusion.Fusion.Side), b.decodedBy("libavif", avif), 1.3)

	const beyondThumbnail = 512
	iPhone := glob(b.data, "formats", "heic", "IMG_2682.heic")
	libheif := b.decodedBy("libheif", iPhone)
	b.faster("Decode and scale an iPhone's HEIC", b.timePictures(iPhone, fusion.Fusion.Side), libheif, 4)
	b.slower(fmt.Sprintf("The same at %d pixels, without its thumbnail", beyondThumbnail), b.timePictures(iPhone, beyondThumbnail), libheif, 1.3)
}

func (b *bench) decodedBy(library string, files []string) rival {
	return rival{library, b.peerTime("whole", files...)}
}

// timePictures is the mean CPU time for one of the files.
func (b *bench) timePictures(files []string, side int) time.Duration {
	var contents [][]byte
	for _, path := range files {
		contents = append(contents, must(os.ReadFile(path)))
	}
	all := b.steady(processID(os.Getpid()).cpu, func(int) {
		for _, data := range contents {
			file := must(picture.Open(data))
			must(file.Picture(side))
			file.Close()
		}
	})
	return per(all.cpu, len(files))
}
