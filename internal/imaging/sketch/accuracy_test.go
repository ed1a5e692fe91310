package sketch

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

var (
	dataSets = flag.String("sets", "wang", "data sets for TestAccuracy, separated by commas")
	editSeed = flag.Uint64("seed", 2, "seed of TestAccuracy's edits")
)

// recipes are the edits measured: each kind alone, and some common mixtures.
var recipes = func() (all [][]edit.Kind) {
	for _, kind := range edit.Kinds {
		all = append(all, []edit.Kind{kind})
	}
	return append(all,
		[]edit.Kind{edit.Cropped, edit.Mirrored},
		[]edit.Kind{edit.Trimmed, edit.Captioned},
		[]edit.Kind{edit.Grey, edit.Rotated, edit.Bordered},
		[]edit.Kind{edit.Brightened, edit.Resized, edit.Recompressed},
	)
}()

// An entry is one image of a collection.
type entry struct {
	source string // the photo's file
	recipe int    // −1 for the photo itself
	sketch []byte
}

// TestAccuracy adds a copy of every second photo to each set, and runs the whole
// search on it. The thresholds were chosen on copies of the other photos. A pair
// from two files counts as false, though the sets hold a few true duplicates.
func TestAccuracy(t *testing.T) {
	made, found, nearest := make([]int, len(recipes)), make([]int, len(recipes)), make([]int, len(recipes))
	var photos, reported, wrong int
	for set := range strings.SplitSeq(*dataSets, ",") {
		entries := collect(t, set, &photos)
		pairs, hits := findPairs(entries)
		for pair, match := range pairs {
			reported++
			if a, b := entries[pair[0]].source, entries[pair[1]].source; a != b {
				wrong++
				t.Logf("false: %s and %s, score %.2f", a, b, match.Score)
			}
		}
		for i, e := range entries {
			if e.recipe < 0 {
				continue
			}
			id, original := int32(i), int32(i-1)
			made[e.recipe]++
			if _, paired := pairs[[2]int32{original, id}]; paired {
				found[e.recipe]++
			}
			if hits[id][0].Row == original || hits[original][0].Row == id {
				nearest[e.recipe]++
			}
		}
	}

	table := "\n| edit | copies | found | nearest key |\n|---|---|---|---|\n"
	row := func(name string, made, found, nearest int) {
		table += fmt.Sprintf("| %s | %d | %.1f%% | %.1f%% |\n", name, made, 100*float64(found)/float64(made), 100*float64(nearest)/float64(made))
	}
	var allMade, allFound, allNearest int
	for i, recipe := range recipes {
		row(strings.ReplaceAll(strings.Trim(fmt.Sprint(recipe), "[]"), " ", ", "), made[i], found[i], nearest[i])
		allMade, allFound, allNearest = allMade+made[i], allFound+found[i], allNearest+nearest[i]
	}
	row("all", allMade, allFound, allNearest)
	t.Logf("%s\n%d false pairs in %d reported", table, wrong, reported)
	if allMade == 0 || 100*allFound < 95*allMade || 100*wrong > reported {
		t.Error("want at least 95% of copies found, and at most 1 false pair in 100")
	}
}

// collect sketches a set, with each copy just after its photo. photos counts across sets.
func collect(t *testing.T, set string, photos *int) (entries []entry) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, set), "*", "*.*"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range files {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source := set + "/" + filepath.Base(path)
		entries = append(entries, entryOf(t, data, source, -1))
		if *photos++; *photos%2 == 1 {
			continue
		}
		img, _, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		recipe := *photos / 2 % len(recipes)
		for step, kind := range recipes[recipe] {
			img = edit.Apply(img, kind, *editSeed<<32|uint64(*photos<<2|step))
		}
		var file bytes.Buffer
		if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 85}); err != nil {
			t.Fatal(err)
		}
		entries = append(entries, entryOf(t, file.Bytes(), source, recipe))
	}
	return entries
}

func entryOf(t *testing.T, data []byte, source string, recipe int) entry {
	file, err := picture.Open(data)
	if err != nil {
		t.Fatal(source, err)
	}
	defer file.Close()
	pic, err := file.Picture(Side)
	if err != nil {
		t.Fatal(source, err)
	}
	return entry{source, recipe, Make(pic)}
}

// findPairs aligns candidates as the duplicates job does. It also returns everyone's candidates.
func findPairs(entries []entry) (map[[2]int32]Match, [][]vector.Hit) {
	var keys []byte
	for _, e := range entries {
		keys = append(keys, Keys(e.sketch)...)
	}
	verify := func(a, b int32) (Match, bool) { return Verify(entries[a].sketch, entries[b].sketch) }
	hits := vector.NearestWithin(keys, Dimensions, Candidates)
	pairs := map[[2]int32]Match{}
	for i := range hits {
		for _, hit := range hits[i] {
			a, b := int32(i), hit.Row
			tried := b < a && slices.ContainsFunc(hits[b], func(h vector.Hit) bool { return h.Row == a })
			if hit.Dot < MinDot || tried {
				continue
			}
			if match, ok := verify(a, b); ok {
				pairs[[2]int32{min(a, b), max(a, b)}] = match
			}
		}
	}
	return pairs, hits
}
