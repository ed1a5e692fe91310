package duplicates_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"reflect"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

func photo(seed uint64) image.Image { return scene.Draw(seed, 384, 256) }

func encode(t *testing.T, img image.Image, quality int) []byte {
	var file bytes.Buffer
	harness.Check(t, jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}))
	return file.Bytes()
}

func collect(t *testing.T, s *harness.Service, name string, files map[string][]byte) {
	folder := t.TempDir()
	for key, data := range files {
		harness.Write(t, folder, key, data)
	}
	s.Index(t, name, tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
}

func summary(result tasks.DuplicatesResult) (groups [][]string) {
	for _, group := range result.Groups {
		var members []string
		for i, m := range group.Members {
			text := fmt.Sprint(m.Collection, ":", group.Keys[i], m.Differences, m.IdenticalTo)
			if m.Identical {
				text += "!"
			}
			members = append(members, text)
		}
		groups = append(groups, members)
	}
	return groups
}

func TestGroupsNameTheKeeperAndTheDifferences(t *testing.T) {
	s := harness.Start(t)
	small := encode(t, scene.Draw(1, 192, 128), 90)
	files := map[string][]byte{
		"z.jpg":       encode(t, photo(1), 95),
		"z2.jpg":      encode(t, photo(1), 95),
		"mirror.jpg":  encode(t, edit.Apply(photo(1), edit.Mirrored, 1), 85),
		"poor.jpg":    encode(t, photo(1), 50),
		"small.jpg":   small,
		"small2.jpg":  small,
		"=twin.jpg":   harness.Picture(2),
		"\"twin\"\n2": harness.Picture(2),
	}
	for seed := 3; seed < 15; seed++ {
		files[harness.Key(seed)] = harness.Picture(seed)
	}
	collect(t, s, "c", files)

	job, err := s.Client.Enqueue(t.Context(), "c", tasks.DuplicatesRequest{})
	harness.Check(t, err)
	result, err := tasks.Await[tasks.DuplicatesResult](t.Context(), s.Client, job.ID)
	harness.Check(t, err)
	want := [][]string{
		{"c:\"twin\"\n2[]", "c:=twin.jpg[]\"twin\"\n2!"},
		{"c:z.jpg[]", "c:z2.jpg[]z.jpg!", "c:mirror.jpg[mirrored]", "c:poor.jpg[recompressed]", "c:small.jpg[resized]", "c:small2.jpg[resized]small.jpg"},
	}
	if got := summary(result); !reflect.DeepEqual(got, want) || result.Copies != 6 || result.Images != 20 {
		t.Fatalf("%d copies among %d images: %q, want %q", result.Copies, result.Images, got, want)
	}
	if m := result.Groups[1].Members[4]; m.Width != 192 || m.Height != 128 || m.Size != int64(len(small)) {
		t.Errorf("the small copy is %+v", m)
	}

	body, _, err := s.Client.OpenResult(t.Context(), job.ID, result.Files.CSV)
	harness.Check(t, err)
	defer body.Close()
	table, err := csv.NewReader(body).ReadAll()
	harness.Check(t, err)
	if len(table) != 9 || !slices.Equal(table[1][:4], []string{"1", "true", "c", "\"twin\"\n2"}) || !slices.Equal(table[2][:4], []string{"1", "false", "c", "'=twin.jpg"}) {
		t.Errorf("the table is %q", table)
	}
}

func TestTheIntactOriginalIsKept(t *testing.T) {
	s, broken := harness.Start(t), scene.Draw(1, 384, 256)
	draw.Draw(broken, image.Rect(0, 180, 384, 256), image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	collect(t, s, "c", map[string][]byte{
		"original": encode(t, photo(1), 70),
		"broken":   encode(t, broken, 100),
		"framed":   encode(t, edit.Apply(photo(1), edit.Bordered, 1), 90),
	})
	got := summary(harness.Do[tasks.DuplicatesResult](t, s, "c", tasks.DuplicatesRequest{}))
	if want := [][]string{{"c:original[]", "c:broken[wiped]", "c:framed[bordered]"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAgainstFindsOnlyWhatBothHave(t *testing.T) {
	s := harness.Start(t)
	copies := func(seed uint64) (good, poor []byte) { return encode(t, photo(seed), 95), encode(t, photo(seed), 60) }
	old, fresh := map[string][]byte{}, map[string][]byte{}
	old["a"], fresh["a"] = copies(1)
	fresh["b"], old["b"] = copies(2)
	old["c"], fresh["c"] = harness.Picture(3), harness.Picture(3)
	old["d"], old["d2"] = copies(4)
	fresh["e"], fresh["e2"] = copies(5)
	old["f"], old["f2"] = harness.Picture(6), harness.Picture(6)
	collect(t, s, "old", old)
	collect(t, s, "new", fresh)

	got := summary(harness.Do[tasks.DuplicatesResult](t, s, "new", tasks.DuplicatesRequest{Against: "old"}))
	want := [][]string{{"old:a[]", "new:a[recompressed]"}, {"new:b[]", "old:b[recompressed]"}, {"old:c[]", "new:c[]c!"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Files that differ only after the image's end crowd out each other's candidates.
// Blank pages, which match nothing, spread them over more than one band.
func TestCrowdsStayWholeOnAnyNumberOfWorkers(t *testing.T) {
	s, files := harness.Start(t), map[string][]byte{}
	pictures := [][]byte{harness.Picture(1), harness.Picture(2), harness.Picture(3)}
	blank := encode(t, image.NewGray(image.Rect(0, 0, 64, 8)), 90)
	for i := range 2100 {
		picture := blank
		if i%35 == 0 {
			picture = pictures[i%3]
		}
		files[fmt.Sprintf("%d/%04d.jpg", i%3, i)] = fmt.Append(slices.Clip(picture), i)
	}
	collect(t, s, "c", files)
	alone := harness.Do[tasks.DuplicatesResult](t, s, "c", tasks.DuplicatesRequest{})
	if len(alone.Groups) != 3 || alone.Copies != 57 {
		t.Fatalf("%d groups hold %d copies", len(alone.Groups), alone.Copies)
	}
	for _, group := range alone.Groups {
		if slices.ContainsFunc(group.Keys, func(key string) bool { return key[0] != group.Keys[0][0] }) {
			t.Errorf("the group of %s holds another picture", group.Keys[0])
		}
	}
	s.AddWorker(t)
	s.AddWorker(t)
	if shared := harness.Do[tasks.DuplicatesResult](t, s, "c", tasks.DuplicatesRequest{}); !reflect.DeepEqual(shared, alone) {
		t.Error("three workers found other groups than one")
	}
}
