package main

import (
	"fmt"

	"github.com/nearset-search/nearset/internal/method/registry"
)

func smallPhotos(b *bench) {
	files := b.wang(b.scaled(wangSize, 40))
	pHash := b.besidePHash("Wang JPEGs", files, 3)
	tenfold := b.album(files, 10*len(files))
	b.printIndexing("Wang JPEGs", tenfold.size, b.once().timeIndexing(tenfold), pHash, 3)

	few := b.wang(b.scaled(500, 20))
	for _, format := range []string{"PNG", "WebP"} {
		folder := b.TempDir()
		b.peer("convert", append([]string{folder, format}, few...)...)
		b.once().besidePHash(format+" copies", glob(folder, "*"), noTarget)
	}

	photos := b.album(few, len(few))
	for _, name := range registry.Offline()[1:] {
		ours := b.once().timeIndexing(photos, "--methods", name)
		b.slower(fmt.Sprintf("Index %d Wang JPEGs with `%s`, per image", photos.size, name), ours.fitted, pHash, noTarget)
	}
}

func (b *bench) besidePHash(kind string, files []string, target float64) rival {
	pHash := rival{"pHash", b.peerTime("phash", files...)}
	b.printIndexing(kind, len(files), b.timeIndexing(b.album(files, len(files))), pHash, target)
	return pHash
}

func (b *bench) printIndexing(kind string, n int, ours indexing, peer rival, target float64) {
	work := fmt.Sprintf("Index %s %s, per image", count(n), kind)
	b.slower(work, ours.fitted, peer, target)
	if target != noTarget {
		b.slower(work+", fit included", ours.first, peer, noTarget)
	}
}
