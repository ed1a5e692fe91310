package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/method/fusion"
)

func largePhotos(b *bench) {
	all := glob(b.data, "large", "*.jpg")
	baseline := strings.Split(b.peer("baseline", all...), "\n")
	for _, set := range []struct {
		kind   string
		files  []string
		target float64
	}{{"camera JPEGs", all, 2}, {"baseline camera JPEGs", baseline, 1}} {
		photos := b.album(set.files, b.scaled(40, 2)*len(set.files))
		peer := rival{"libjpeg-turbo", b.peerTime("decode", append([]string{strconv.Itoa(fusion.Fusion.Side)}, set.files...)...)}
		ours := b.timeIndexing(photos)
		work := fmt.Sprintf("Index %d %s, per image", photos.size, set.kind)
		b.faster(work, ours.fitted, peer, set.target)
		b.faster(work+", fit included", ours.first, peer, noTarget)
	}
}
