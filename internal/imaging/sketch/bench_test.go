package sketch

import (
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

func BenchmarkMake(b *testing.B) {
	pic := picture.FromImage(photo(1), Side)
	for b.Loop() {
		Make(pic)
	}
}

func BenchmarkKeys(b *testing.B) {
	s := sketchOf(photo(1))
	for b.Loop() {
		Keys(s)
	}
}

func BenchmarkVerify(b *testing.B) {
	const n = 20
	var originals, copies, others [n][]byte
	for i := range uint64(n) {
		originals[i], others[i] = sketchOf(photo(i)), sketchOf(photo(i+n))
		copies[i] = sketchOf(edit.Apply(photo(i), edit.Kinds[int(i)%len(edit.Kinds)], i))
	}
	against := func(second [n][]byte) func(*testing.B) {
		return func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				Verify(originals[i%n], second[i%n])
			}
		}
	}
	b.Run("copy", against(copies))
	b.Run("other", against(others))
}
