package tidy_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

var (
	groups    = flag.Int("groups", 200, "how many groups TestNoPictureIsLost tidies, at least")
	firstSeed = flag.Uint64("seed", 1, "the seed of its first library")
)

const originalsPerLibrary = 60

// A specimenFile is one of a library's files, and what it is known to be.
type specimenFile struct {
	key, kind string
	data      []byte

	// precious says that nothing else holds its content. Of a plain copy, it is false.
	precious bool
	linkTo   string
	symbolic bool
}

// variants make a file from an original's picture, and say whether it is precious.
var variants = map[string]func(img *image.RGBA, r *rand.Rand) ([]byte, bool){
	"resized": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) {
		return specimen.JPEG(specimen.Scaled(img, 0.5+0.4*r.Float64()), 75+r.IntN(15)), false
	},
	"recompressed": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) { return specimen.JPEG(img, 45+r.IntN(35)), false },
	"converted":    func(img *image.RGBA, _ *rand.Rand) ([]byte, bool) { return specimen.PNG(img), false },
	"edited": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) {
		kinds := []edit.Kind{edit.Mirrored, edit.Rotated, edit.Captioned, edit.Bordered, edit.Cropped, edit.Tilted}
		return specimen.JPEG(edit.Apply(img, kinds[r.IntN(len(kinds))], r.Uint64()), 90), true
	},
	"object": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) {
		at := image.Pt(r.IntN(img.Rect.Dx()-6), r.IntN(img.Rect.Dy()-6))
		there := img.RGBAAt(at.X+3, at.Y+3)
		return specimen.JPEG(specimen.Box(img, image.Rect(0, 0, 6, 6).Add(at), color.RGBA{there.R + 128, there.G + 128, there.B + 128, 255}), 92), true
	},
	"digit": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) {
		return specimen.JPEG(label(img, 1+r.IntN(9)), 92), true
	},
	"hue": func(img *image.RGBA, _ *rand.Rand) ([]byte, bool) {
		return specimen.JPEG(specimen.Recoloured(img, func(r, g, b float64) (float64, float64, float64) { return r + 20, g - 6, b - 20 }), 92), true
	},
	"frames": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) {
		return specimen.GIF(img, label(specimen.Clone(img), 1+r.IntN(9))), true
	},
	"dated": func(img *image.RGBA, r *rand.Rand) ([]byte, bool) {
		return specimen.TakenAt(specimen.JPEG(img, 80), fmt.Sprintf("2001:01:01 10:%02d:%02d", r.IntN(60), r.IntN(60))), true
	},
	"transparent": func(img *image.RGBA, _ *rand.Rand) ([]byte, bool) {
		for i := range 64 {
			img.Set(i%8, i/8, color.Transparent)
		}
		return specimen.PNG(img), true
	},
}

func label(img *image.RGBA, digit int) *image.RGBA {
	return specimen.Text(specimen.Box(img, image.Rect(10, 8, 40, 24), color.White), 12, 21, 14, color.Black, fmt.Sprint("42", digit))
}

// family returns an original and some of its versions. Their names and order tell nothing.
func family(r *rand.Rand) []specimenFile {
	original := specimen.JPEG(label(scene.Draw(r.Uint64(), 144, 96), 0), 95)
	img := specimen.Decode(original)
	if r.IntN(2) == 0 {
		original = specimen.TakenAt(original, "2023:07:14 15:30:00")
	}
	newKey := func(folders ...string) string {
		return fmt.Sprintf("%s/%016x", folders[r.IntN(len(folders))], r.Uint64())
	}
	folders := []string{"a", "b", "c", "c/d"}
	members := []specimenFile{{key: newKey(folders...), kind: "original", data: original, precious: true}}
	kinds := slices.Sorted(maps.Keys(variants))
	for _, kind := range []string{[]string{"resized", "recompressed", "converted"}[r.IntN(3)], kinds[r.IntN(len(kinds))]} {
		data, precious := variants[kind](specimen.Clone(img), r)
		members = append(members, specimenFile{key: newKey(folders...), kind: kind, data: data, precious: precious})
	}
	twin := members[r.IntN(len(members))]
	switch r.IntN(6) {
	case 0:
		twin.key = newKey(folders...)
	case 1:
		twin.key = newKey(".Trash-1000/files", "a/$RECYCLE.BIN")
		twin.kind, twin.precious = "binned", false
	case 2:
		twin = specimenFile{key: newKey(folders...), kind: "link", linkTo: twin.key, symbolic: r.IntN(2) == 0}
	default:
		return members
	}
	return append(members, twin)
}

func writeLibrary(t *testing.T, folder string, library []specimenFile) {
	for _, f := range library {
		if f.linkTo == "" {
			harness.Write(t, folder, f.key, f.data)
		}
	}
	for _, f := range library {
		link := os.Link
		if f.symbolic {
			link = os.Symlink
		}
		if f.linkTo != "" {
			harness.Check(t, link(filepath.Join(folder, f.linkTo), filepath.Join(folder, f.key)))
		}
	}
}

// TestNoPictureIsLost builds libraries, tidies them under various wishes, and looks for
// every precious file outside the bins. Only a lossless conversion may stand in for one.
func TestNoPictureIsLost(t *testing.T) {
	testenv.Long(t)
	var found, plain, removed int
	for seed, failures := *firstSeed, 0; found < *groups && failures < 10; seed++ {
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			var library []specimenFile
			for range originalsPerLibrary {
				library = append(library, family(r)...)
			}
			r.Shuffle(len(library), func(i, j int) { library[i], library[j] = library[j], library[i] })
			s := &site{T: t, Service: harness.Start(t), source: bucketAt(t, t.TempDir()), place: bucketAt(t, t.TempDir())}
			writeLibrary(t, s.source.Location().Path, library)
			before := s.contents(s.source)

			s.Index(t, "c", tasks.IndexRequest{Source: s.source.Location().Path, Methods: []string{"cch"}, Include: []string{".Trash-1000"}})
			request := []tasks.DuplicatesRequest{{Prefer: []string{"b/", ".Trash"}}, {}, {Protect: []string{"c/"}, Match: "similar"}}[seed%3]
			s.result = harness.Do[tasks.DuplicatesResult](t, s.Service, "c", request)
			if len(s.result.Groups) == 0 {
				t.Fatal("there are no groups")
			}
			found += len(s.result.Groups)
			s.wantSkipped(s.apply())

			after := s.contents(s.source)
			for _, f := range library {
				if f.precious && !survives(f, after) {
					t.Errorf("the %s %s is lost; see %+v", f.kind, f.key, groupOf(s.result, f.key))
				}
				if seed%3 == 1 && slices.Contains([]string{"resized", "recompressed", "converted"}, f.kind) {
					plain++
					if after[f.key] == nil {
						removed++
					}
				}
			}
			if s.undo(); !reflect.DeepEqual(s.contents(s.source), before) {
				t.Error("undo has not put everything back")
			}
		})
		if !passed {
			failures++
		}
	}
	t.Logf("%d groups; by default, %d of %d plain copies were removed", found, removed, plain)
	if 100*removed < 97*plain {
		t.Error("too few plain copies were removed")
	}
}

func survives(f specimenFile, contents files) bool {
	if contents[f.key] != nil {
		return true
	}
	standIn := f.data
	if f.kind == "original" && !bytes.Contains(f.data, []byte("Exif")) {
		standIn = specimen.PNG(specimen.Clone(specimen.Decode(f.data)))
	}
	for key, data := range contents {
		if !source.InBin(key) && (bytes.Equal(data, f.data) || bytes.Equal(data, standIn)) {
			return true
		}
	}
	return false
}

func groupOf(result tasks.DuplicatesResult, key string) tasks.DuplicateGroup {
	for _, group := range result.Groups {
		if slices.Contains(group.Keys[1:], key) {
			return group
		}
	}
	return tasks.DuplicateGroup{}
}
