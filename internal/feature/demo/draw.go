package demo

import (
	"bytes"
	"context"
	"errors"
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

	// twinEvery gives every fifth of those an identical file too.
	twinEvery = 5 * copyEvery
)

// draw fills folder with pictures, in a folder for each theme. A few have copies
// beside them, and a few files are faulty.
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
	return drawFaults(folder)
}

// drawFaults writes what an index job skips, and what an audit finds.
func drawFaults(folder string) error {
	theme := filepath.Join(folder, scene.Theme(0))
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "failed-download.jpg"), []byte("<html>504 Gateway Timeout</html>"), 0o644),
		save(filepath.Join(theme, "lens-cap.jpg"), image.NewGray(image.Rect(0, 0, width, height))),
		save(filepath.Join(theme, "misfiled.jpg"), scene.Draw(originals+1, width, height)),
	)
}

func stemOf(seed uint64) string { return fmt.Sprintf("%s/%03d", scene.Theme(seed), seed) }

// drawFamily writes the picture of a seed, and its copies if it has any.
func drawFamily(folder string, seed uint64) error {
	stem := filepath.Join(folder, stemOf(seed))
	if err := os.MkdirAll(filepath.Dir(stem), 0o755); err != nil {
		return err
	}
	original := scene.Draw(seed, width, height)
	// It is written first, since of equals the older file is kept.
	if err := save(stem+".jpg", original); err != nil {
		return err
	}
	for _, kind := range editsOf(seed) {
		if err := save(stem+"_"+string(kind)+".jpg", edit.Apply(original, kind, seed)); err != nil {
			return err
		}
	}
	if seed%twinEvery != 0 {
		return nil
	}
	return save(stem+" (1).jpg", original)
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
