package check_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/feature/check"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

func photo(seed uint64) *image.RGBA { return scene.Draw(seed, 480, 320) }

func full(seed uint64) []byte { return specimen.JPEG(photo(seed), 95) }

func small(seed uint64) []byte { return specimen.JPEG(specimen.Scaled(photo(seed), 0.5), 85) }

type site struct {
	*testing.T
	*harness.Service
	folder string
}

func start(t *testing.T, files map[string][]byte) site {
	s := site{t, harness.Start(t), harness.Pictures(t, 8)}
	s.add(files)
	return s
}

func (s site) add(files map[string][]byte) {
	for key, data := range files {
		harness.Write(s, s.folder, key, data)
	}
	s.Index(s, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
}

// want compares the matches with lines such as "a.jpg copy".
func (s site) want(request tasks.CheckRequest, seen bool, matches ...string) tasks.CheckResult {
	s.Helper()
	result, err := check.Check(s.Context(), s.Resources, "c", request)
	harness.Check(s, err)
	var got []string
	for _, match := range result.Matches {
		got = append(got, fmt.Sprint(match.Key, " ", match.Relation))
	}
	if result.Seen != seen || !slices.Equal(got, matches) {
		s.Errorf("got %v and %q, want %v and %q", result.Seen, got, seen, matches)
	}
	return result
}

func (s site) objects() (keys []string) {
	for object, err := range s.Resources.Store.List(s.Context(), "indexes/", "") {
		harness.Check(s, err)
		keys = append(keys, object.Key)
	}
	return keys
}

func TestEachVersionOfAPictureIsSeen(t *testing.T) {
	s := start(t, map[string][]byte{"a": full(101), "a small": small(101), "b": full(103)})
	before := s.objects()
	s.want(tasks.CheckRequest{Image: full(101)}, true, "a identical", "a small copy")
	s.want(tasks.CheckRequest{Image: full(102)}, false)
	s.want(tasks.CheckRequest{Key: "a"}, true, "a small copy")
	s.want(tasks.CheckRequest{Key: "b"}, false)
	s.want(tasks.CheckRequest{Image: full(101), Where: []string{"width<300"}}, true, "a small copy")

	page := specimen.Text(specimen.Plain(1200, 800, color.White), 40, 100, 40, color.Black, "Look at what I found")
	draw.CatmullRom.Scale(page, image.Rect(600, 200, 1080, 520), photo(103), photo(103).Rect, draw.Src, nil)
	for _, match := range s.want(tasks.CheckRequest{Image: specimen.JPEG(page, 85)}, true, "b edited").Matches {
		if corner := match.InImage[2]; math.Hypot(corner.X-0.9, corner.Y-0.65) > 0.02 || len(match.Differences) == 0 {
			t.Errorf("got %+v", match)
		}
	}
	if queued, err := s.Client.Check(t.Context(), "c", tasks.CheckRequest{Image: small(103)}); err != nil || !queued.Seen {
		t.Errorf("through the queue: %+v, %v", queued, err)
	}
	if after := s.objects(); !slices.Equal(before, after) {
		t.Errorf("the index had %q, and now has %q", before, after)
	}

	harness.Check(t, s.Client.Decide(t.Context(), "c", tasks.Decision{Keys: []string{"a", "a small"}, As: "different"}))
	s.want(tasks.CheckRequest{Key: "a"}, false)
	for _, bad := range []tasks.CheckRequest{{}, {Key: "a", Image: full(101)}, {Key: "missing"}, {Image: []byte("text")}, {Key: "a", Where: []string{"?"}}} {
		if _, err := check.Check(t.Context(), s.Resources, "c", bad); !problem.Is(err) {
			t.Errorf("a bad request gave %v", err)
		}
	}
}

func TestAnotherPhotoInTheSameTemplateIsNotSeen(t *testing.T) {
	post := func(seed uint64) []byte {
		page := specimen.Plain(800, 600, color.White)
		for line := range 12 {
			specimen.Text(page, 20, 50+45*line, 22, color.Black, []string{"Timeline", "Messages and calls", "Groups near you", "Saved"}[line%4])
		}
		draw.CatmullRom.Scale(page, image.Rect(320, 200, 770, 500), photo(seed), photo(seed).Rect, draw.Src, nil)
		return specimen.JPEG(page, 85)
	}
	start(t, map[string][]byte{"post": post(101)}).want(tasks.CheckRequest{Image: post(107)}, false, "post similar")
}

func TestAnUnreadableMatchIsNeverANo(t *testing.T) {
	s := start(t, map[string][]byte{"a": full(101), "a small": small(101)})
	upload := tasks.CheckRequest{Image: specimen.JPEG(photo(101), 80)}
	harness.Check(t, os.Remove(filepath.Join(s.folder, "a")))
	if result := s.want(upload, true, "a small copy"); len(result.Unchecked) != 1 || result.Unchecked[0].Key != "a" {
		t.Errorf("unchecked: %v", result.Unchecked)
	}
	harness.Check(t, os.RemoveAll(s.folder))
	if result, err := check.Check(t.Context(), s.Resources, "c", upload); err == nil || !strings.Contains(err.Error(), "cannot tell") {
		t.Errorf("got %+v, %v", result, err)
	}
}

// The crowd makes every list of its picture a long one, and a segment whose postings a worker makes.
func TestListsFollowUpdatesAndErasureBesideACrowd(t *testing.T) {
	files := map[string][]byte{"a": full(101), "y": full(103), "z": specimen.JPEG(scene.Draw(104, 192, 128), 90)}
	crowded := specimen.JPEG(scene.Draw(104, 192, 128), 80)
	for i := range 300 {
		files[fmt.Sprint("crowd/", i)] = crowded
	}
	s := start(t, files)
	if result, err := check.Check(t.Context(), s.Resources, "c", tasks.CheckRequest{Image: crowded, Where: []string{fmt.Sprint("bytes>", len(crowded))}}); err != nil || len(result.Matches) != 1 {
		t.Errorf("the crowd hides z: %+v, %v", result, err)
	}
	s.add(map[string][]byte{"b": full(102), "y": full(105)})
	s.want(tasks.CheckRequest{Image: small(102)}, true, "b copy")
	s.want(tasks.CheckRequest{Image: full(103)}, false)

	_, err := s.Client.Forget(t.Context(), "c", "a", "crowd/0")
	harness.Check(t, err)
	s.want(tasks.CheckRequest{Image: full(101)}, false)
	s.want(tasks.CheckRequest{Image: small(105)}, true, "y copy")
	s.want(tasks.CheckRequest{Image: crowded}, true, "z copy")
}

func TestAResizedFrameIsToldFromTheOtherFramesOfItsScene(t *testing.T) {
	street := scene.Draw(105, 192, 128)
	frame := func(i int) *image.RGBA {
		return specimen.Box(specimen.Clone(street), image.Rect(0, 0, 6, 10).Add(image.Pt(60+i%20*3, 50+i/20*4)), color.RGBA{200, 30, 30, 255})
	}
	files := map[string][]byte{}
	for i := range 200 {
		files[fmt.Sprint("frame/", i)] = specimen.JPEG(frame(i), 90)
	}
	s := start(t, files)
	for _, i := range []int{7, 93, 150, 198} {
		result, err := check.Check(t.Context(), s.Resources, "c", tasks.CheckRequest{Image: specimen.JPEG(specimen.Scaled(frame(i), 0.75), 85)})
		if err != nil || !result.Seen || result.Matches[0].Key != fmt.Sprint("frame/", i) {
			t.Errorf("frame %d: %+v, %v", i, result.Matches, err)
		}
	}
}
