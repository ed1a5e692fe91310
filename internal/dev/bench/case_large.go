package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/method/fusion"
)

func largePhotos(b *bench) {
	all := glob(b.data, "large", "*.jpg")
	baseline := strings.Split(b.peer("baseline", all...), "\n")
	progressive := slices.DeleteFunc(slices.Clone(all), func(path string) bool { return slices.Contains(baseline, path) })
	for _, set := range []struct {
		kind   string
		files  []string
		target float64
	}{{"baseline camera JPEGs", baseline, 1}, {"progressive camera JPEGs", progressive, 2}} {
		photos := b.album(set.files, b.scaled(40, 2)*len(set.files))
		peer := rival{"libjpeg-turbo", b.peerTime("decode", append([]string{strconv.Itoa(fusion.Fusion.Side)}, set.files...)...)}
		ours := b.timeIndexing(photos)
		work := fmt.Sprintf("Index %d %s, per image", photos.size, set.kind)
		b.faster(work, ours.fitted, peer, set.target)
		b.faster(work+", fit included", ours.first, peer, noTarget)
	}
}
