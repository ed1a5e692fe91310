package demo

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

const (
	originals     = 240
	width, height = 480, 320

	// copyEvery shares no factor with the number of themes, so each theme gets copies.
	copyEvery = 17
)

// draw fills folder with pictures, in a folder for each theme. A few have edited
// copies beside them, and one file is not an image.
func draw(ctx context.Context, folder string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := range uint64(originals) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return drawFamily(folder, seed)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "failed-download.jpg"), []byte("<html>504 Gateway Timeout</html>"), 0o644)
}

// drawFamily writes the picture of a seed, and its copies if it has any.
func drawFamily(folder string, seed uint64) error {
	stem := filepath.Join(folder, scene.Theme(seed), fmt.Sprintf("%03d", seed))
	if err := os.MkdirAll(filepath.Dir(stem), 0o755); err != nil {
		return err
	}
	original := scene.Draw(seed, width, height)
	for _, kind := range editsOf(seed) {
		if err := save(stem+"_"+string(kind)+".jpg", edit.Apply(original, kind, seed)); err != nil {
			return err
		}
	}
	return save(stem+".jpg", original)
}

// editsOf gives successive families one, two and three copies, going round the kinds of edit.
func editsOf(seed uint64) (kinds []edit.Kind) {
	if seed%copyEvery != 0 {
		return nil
	}
	family := int(seed / copyEvery)
	for i := range 1 + family%3 {
		kinds = append(kinds, edit.Kinds[(family+5*i)%len(edit.Kinds)])
	}
	return kinds
}

func save(path string, picture image.Image) error {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, picture, &jpeg.Options{Quality: 92}); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
