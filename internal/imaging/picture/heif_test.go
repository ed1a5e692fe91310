package picture

import (
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func TestHEICStartsWithItsOwnPixels(t *testing.T) {
	want := FromImage(scene.Draw(3, 99, 67), 99)
	for name, data := range readAll(t, "testdata/*.heic") {
		got, total := mustLoad(t, data, 99), 0
		for x := range 24 {
			d := int(got.Grey()[x]) - int(want.Grey()[x])
			total += max(d, -d)
		}
		if total > 24*6 {
			t.Errorf("%s: the first pixels are off by %d levels", name, total/24)
		}
	}
}
