package blockfeature

import (
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func BenchmarkBlocks(b *testing.B) {
	pic := picture.FromImage(scene.Draw(1, 384, 256), Side)
	for b.Loop() {
		Blocks(pic)
	}
}
