package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

func keysOf(result tasks.AuditResult, kind tasks.FindingKind) (keys []string) {
	for _, finding := range result.Findings {
		if finding.Kind == kind {
			keys = append(keys, finding.Key)
		}
	}
	return keys
}

func pngOf(t *testing.T, img image.Image) []byte {
	var file bytes.Buffer
	harness.Check(t, png.Encode(&file, img))
	return file.Bytes()
}

func TestATranslucentLogoIsNoFault(t *testing.T) {
	folder := t.TempDir()
	for name, alphas := range map[string]struct{ around, letters uint8 }{
		"faint": {0, 20}, "on a plate": {60, 130}, "with a trace of alpha around": {1, 200}, "empty": {0, 0}, "veil": {90, 90},
	} {
		logo := image.NewNRGBA(image.Rect(0, 0, 300, 150))
		for i := range 300 * 150 {
			alpha := alphas.around
			if x, y := i%300, i/300; y > 50 && y < 100 && x%40 > 25 {
				alpha = alphas.letters
			}
			copy(logo.Pix[4*i:], []uint8{255, 255, 255, alpha})
		}
		harness.Write(t, folder, name, pngOf(t, logo))
	}
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	result := harness.Do[tasks.AuditResult](t, s, "c", tasks.AuditRequest{})
	if len(result.Findings) != 2 || !slices.Equal(keysOf(result, tasks.Blank), []string{"empty", "veil"}) {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestPlantedFaultsAreFound(t *testing.T) {
	// Seeds that end in 0, 2 and 7 draw mountains, forests and mosaics.
	folder := t.TempDir()
	for seed := range 250 {
		if slices.Contains([]int{0, 2, 7}, seed%10) {
			harness.Write(t, folder, []string{"train/", "test/"}[seed/10%2]+harness.Key(seed), harness.Picture(seed))
		}
	}
	dark := scene.Draw(402, 192, 128)
	for i := range dark.Pix {
		if i%4 != 3 {
			dark.Pix[i] /= 4
		}
	}
	for key, file := range map[string][]byte{
		"train/forest/=wrong.jpg":  harness.Picture(407),
		"train/forest/copied.jpg":  harness.Picture(0),
		"train/mosaic/resized.jpg": scene.JPEG(20, 240, 160),
		"train/forest/dark.png":    pngOf(t, dark),
		"train/forest/tiny.jpg":    scene.JPEG(412, 36, 24),
		"train/forest/blank.png":   pngOf(t, image.NewGray(image.Rect(0, 0, 192, 128))),
		"train/mosaic/blank.png":   pngOf(t, image.NewGray(image.Rect(0, 0, 190, 128))),
		"planet.jpg":               harness.Picture(6),
	} {
		harness.Write(t, folder, key, file)
	}
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	request := tasks.AuditRequest{Labels: &tasks.Labels{Folders: true}, Clusters: 3}
	job, err := s.Client.Enqueue(t.Context(), "c", request)
	harness.Check(t, err)
	result, err := tasks.Await[tasks.AuditResult](t.Context(), s.Client, job.ID)
	harness.Check(t, err)

	for kind, want := range map[tasks.FindingKind][]string{
		tasks.Dark:              {"train/forest/dark.png"},
		tasks.Tiny:              {"train/forest/tiny.jpg"},
		tasks.Blank:             {"train/forest/blank.png", "train/mosaic/blank.png"},
		tasks.Bright:            nil,
		tasks.Mislabelled:       {"train/forest/=wrong.jpg", "train/forest/copied.jpg", "train/mosaic/resized.jpg"},
		tasks.ConflictingLabels: {"train/forest/copied.jpg", "train/mosaic/resized.jpg", "train/mountains/000.jpg", "train/mountains/020.jpg"},
	} {
		if got := slices.Sorted(slices.Values(keysOf(result, kind))); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
	if outliers := keysOf(result, tasks.Outlier); !slices.Contains(outliers, "planet.jpg") {
		t.Errorf("the outliers are %q", outliers)
	}
	clustered := 0
	for _, cluster := range result.Clusters {
		clustered += len(cluster.Keys)
		theme := strings.Split(cluster.Typical, "/")[1]
		alike := slices.DeleteFunc(slices.Clone(cluster.Keys), func(key string) bool { return !strings.Contains(key, theme) })
		if len(alike) < 25 || cluster.Typical != cluster.Keys[0] {
			t.Errorf("the cluster of %s is %q", cluster.Typical, cluster.Keys)
		}
	}
	if clustered != result.Images || result.Labelled != result.Images-1 || !strings.Contains(strings.Join(result.Warnings, ""), "dinov2") {
		t.Errorf("%d of %d images are clustered and %d labelled, with the warnings %q", clustered, result.Images, result.Labelled, result.Warnings)
	}

	file, _, err := s.Client.OpenResult(t.Context(), job.ID, result.Files.CSV)
	harness.Check(t, err)
	defer file.Close()
	table, err := io.ReadAll(file)
	harness.Check(t, err)
	if bytes.Count(table, []byte("\n")) != 1+len(result.Findings) || !bytes.Contains(table, []byte(",forest,mosaic,,\n")) {
		t.Errorf("the CSV is\n%s", table)
	}

	s.AddWorker(t)
	if again := harness.Do[tasks.AuditResult](t, s, "c", request); !reflect.DeepEqual(again, result) {
		t.Error("a second audit differs")
	}
	if listed := keysOf(harness.Do[tasks.AuditResult](t, s, "c", tasks.AuditRequest{Outliers: 30}), tasks.Outlier); len(listed) != 30 {
		t.Errorf("asked for 30 outliers, and got %d", len(listed))
	}
}

func TestManyIdenticalFilesConflictWithOneStray(t *testing.T) {
	folder, file := t.TempDir(), harness.Picture(1)
	for i := range 60 {
		harness.Write(t, folder, fmt.Sprintf("a/%d.jpg", i), file)
	}
	harness.Write(t, folder, "b/stray.jpg", file)
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	result := harness.Do[tasks.AuditResult](t, s, "c", tasks.AuditRequest{Labels: &tasks.Labels{Folders: true}})
	if len(result.Findings) != 61 || len(keysOf(result, tasks.ConflictingLabels)) != 61 {
		t.Errorf("%+v", result.Findings)
	}
}

func TestSmallAndVectorlessCollections(t *testing.T) {
	testenv.Long(t)
	s := harness.Start(t)
	for count := range 3 {
		name := fmt.Sprint("c", count)
		s.Index(t, name, tasks.IndexRequest{Source: harness.Pictures(t, count)})
		if result := harness.Do[tasks.AuditResult](t, s, name, tasks.AuditRequest{}); result.Images != count || len(result.Findings) > 0 {
			t.Errorf("%d images: %+v", count, result)
		}
	}

	s.Index(t, "plain", tasks.IndexRequest{Source: harness.Pictures(t, 3), Methods: []string{"cch"}})
	if result := harness.Do[tasks.AuditResult](t, s, "plain", tasks.AuditRequest{}); result.Method != "" || len(result.Warnings) != 1 {
		t.Errorf("without vectors: %+v", result)
	}
	for _, request := range []tasks.AuditRequest{
		{Method: "cch"}, {Clusters: -1}, {Labels: &tasks.Labels{}}, {Labels: &tasks.Labels{ByKey: map[string]string{"absent.jpg": "a"}}},
	} {
		if _, err := harness.Try[tasks.AuditResult](t, s, "plain", request); !errors.Is(err, tasks.ErrInvalid) {
			t.Errorf("%+v: %v", request, err)
		}
	}
}
