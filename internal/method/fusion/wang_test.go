package fusion

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

// photos returns a data set in random order, with the folders as classes.
func photos(t testing.TB, name string) (pictures []*picture.Picture, classes []string) {
	t.Helper()
	paths := testenv.Paths(t, testenv.Data(t, name), "*", "*.*")
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	for _, path := range paths {
		pic := methodtest.Photo(t, Fusion, testenv.Read(t, path))
		pictures, classes = append(pictures, pic), append(classes, filepath.Base(filepath.Dir(path)))
	}
	return pictures, classes
}

func TestWang(t *testing.T) {
	pictures, classes := photos(t, "wang")
	middle := len(pictures) / 2
	whole, half := index(fitted(t, pictures, nil), pictures, classes), index(fitted(t, pictures[:middle], nil), pictures, classes)
	got := whole.evaluate(0, 20)
	t.Logf("%.1f", got)

	t.Run("precision", func(t *testing.T) {
		if got.precision < 90 || got.meanAveragePrecision < 80 {
			t.Errorf("precision at 20 is %.1f and mAP %.1f, want at least 90 and 80", got.precision, got.meanAveragePrecision)
		}
	})
	t.Run("a score is a useful cut", func(t *testing.T) {
		for i, cut := range cuts {
			if got.atScore[i] < 100*float64(cut) || (i > 0 && got.atScore[i] >= got.atScore[i-1]) {
				t.Errorf("precision at the scores %v is %.0f", cuts, got.atScore)
			}
		}
	})
	t.Run("products shot alike", func(t *testing.T) { checkCatalogue(t, whole, pictures, "dinosaurs", 0.99) })
	t.Run("photos among graphics", func(t *testing.T) { checkMinority(t, pictures, classes) })
	t.Run("graphics among photos", func(t *testing.T) { checkGraphics(t, whole) })
	t.Run("blanks", func(t *testing.T) { checkBlanksMatchOnlyTheirLike(t, whole) })
	t.Run("a model fitted on half", func(t *testing.T) {
		if precision := half.evaluate(0, 20).precision; precision < got.precision-2 {
			t.Errorf("precision is %.1f, against %.1f", precision, got.precision)
		}
	})
	t.Run("queries that the model has not seen", func(t *testing.T) {
		if unseen, seen := half.evaluate(middle, 20).precision, whole.evaluate(middle, 20).precision; unseen < seen-2 {
			t.Errorf("precision is %.1f, against %.1f", unseen, seen)
		}
	})
}
