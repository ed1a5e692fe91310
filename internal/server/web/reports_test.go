package web_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// deployment is a browser on a nearset that has a real Redis, and its store and source in S3.
type deployment struct {
	*browser
	*harness.Service
	redis      *testenv.RedisServer
	source     storage.Bucket
	stopWorker func()
}

func deploy(t *testing.T) *deployment {
	s3 := testenv.MinIO(t)
	s3.Setenv(t)
	d := &deployment{redis: testenv.Redis(t), source: s3.Bucket(t, "photos")}
	d.Service = harness.Connect(t, d.redis.URL, s3.Bucket(t, "store").Location().String())
	d.stopWorker = d.AddWorker(t)
	d.browser = browse(t, d.Service, "", "s3://photos")
	return d
}

func (d *deployment) put(key string, file []byte) {
	harness.Check(d.t, storage.WriteAll(d.t.Context(), d.source, key, file))
}

func TestReports(t *testing.T) {
	b := deploy(t)
	for seed := range 30 {
		b.put("all/"+harness.Key(seed), harness.Picture(seed))
	}
	const copied, larger = "mountains/000.jpg", "mountains/<i>large & 100%.jpg"
	b.put("all/"+larger, scene.JPEG(0, 384, 256))
	b.put("all/mountains/black.jpg", specimen.JPEG(specimen.Plain(192, 128, color.Black), 90))
	b.put("new/a.jpg", harness.Picture(3))
	b.Index(t, "photos", tasks.IndexRequest{Source: "s3://photos/all", Methods: []string{"cch", "itrcts"}})
	b.Index(t, "uploads", tasks.IndexRequest{Source: "s3://photos/new", Methods: []string{"cch"}})

	b.step("duplicates", func(t *testing.T) {
		b.open("/collections/photos/duplicates")
		b.click("Find duplicates")
		b.sees("Keep")
		b.shows(".groups", []string{larger, copied})
		b.loaded(".groups")
		if export := read[string](b.browser, `fetch(labelled("CSV").href).then((response) => response.text())`); !strings.Contains(export, larger) {
			t.Errorf("the export is %q", export)
		}
		if name := read[string](b.browser, `fetch(labelled("CSV").href).then((response) => response.headers.get("Content-Disposition"))`); !strings.Contains(name, "photos-"+read[string](b.browser, `parameter("job")`)) {
			t.Errorf("the export is named by %q", name)
		}
	})

	b.step("matrix", func(t *testing.T) {
		b.open("/collections/photos/matrix")
		b.choose("[name=format]", "csv")
		b.click("Compute the matrix")
		b.sees("32 × 32")
		b.loaded(".map")
		at := b.locate(`$(".map")`)
		perform(b.browser, "click the top right cell", chromedp.MouseClickXY(at.X+at.Width-4, at.Y+4))
		b.shows(".chosen", []string{"balloons/008.jpg", "sailboats/021.jpg"})
		b.press(kb.ArrowDown + kb.ArrowLeft)
		b.shows(".chosen", []string{"balloons/018.jpg", "sailboats/011.jpg"})
		pair, err := search.Explain(t.Context(), b.Resources, "photos", tasks.Query{Example: tasks.Example{Key: "balloons/018.jpg"}}, "sailboats/011.jpg")
		harness.Check(t, err)
		result, err := tasks.Await[tasks.MatrixResult](t.Context(), b.Client, read[string](b.browser, `parameter("job")`))
		harness.Check(t, err)
		b.await(`$(".verdict strong").textContent === %s`, fmt.Sprintf("%.3f", pair.Score))
		b.await(`$(".scale").textContent === %s`, fmt.Sprintf("%.3f%.3f", result.HeatScale.Low, result.HeatScale.High))
	})

	b.step("evaluation", func(t *testing.T) {
		b.open("/collections/photos/evaluation")
		b.click("itrcts")
		b.click("Evaluate")
		b.await(`$$(".chart polyline").length === 4`)
		result, err := tasks.Await[tasks.EvaluationResult](t.Context(), b.Client, read[string](b.browser, `parameter("job")`))
		harness.Check(t, err)
		for _, m := range result.Methods {
			b.await(`texts("tr").some((row) => row.startsWith(%s))`, fmt.Sprintf("%s%.1f%%", m.Method, 100*m.MAP))
		}
	})

	b.step("audit", func(t *testing.T) {
		b.open("/collections/photos/audit")
		b.clickOn(`$("#launch")`)
		b.click("Blank 1")
		b.shows(".gallery", []string{"mountains/black.jpg"})
		b.clickOn(`$(".gallery a")`)
		b.sees("s3://photos/all/mountains/black.jpg")

		b.Index(t, "fitted", tasks.IndexRequest{Source: "s3://photos/all"})
		result := harness.Do[tasks.AuditResult](t, b.Service, "fitted", tasks.AuditRequest{Clusters: 3})
		b.open("/collections/fitted/audit")
		b.click("Clusters 3")
		b.clickOn(`$$(".clusters a")[1]`)
		b.shows(".gallery", result.Clusters[1].Keys)
	})

	b.step("after a change to the other collection", func(t *testing.T) {
		harness.Do[tasks.MatrixResult](t, b.Service, "uploads", tasks.MatrixRequest{Against: "photos"})
		harness.Do[tasks.DuplicatesResult](t, b.Service, "uploads", tasks.DuplicatesRequest{Against: "photos"})
		pages := []string{"/collections/uploads/matrix", "/collections/uploads/duplicates"}
		for _, page := range pages {
			b.open(page)
			b.await(`$(".figures") && !says("out of date")`)
		}
		b.put("all/more.jpg", harness.Picture(50))
		b.Index(t, "photos", tasks.IndexRequest{})
		for _, page := range append(pages, "/collections/photos/duplicates") {
			b.open(page)
			b.sees("collection photos has changed")
		}
	})

	b.step("a paused queue and a cancelled run", func(t *testing.T) {
		b.stopWorker()
		b.run(`fetch("/monitor/api/queues/nearset-jobs:pause", { method: "POST" })`)
		b.click("Find duplicates")
		b.sees("is paused")
		b.click("Cancel")
		b.sees("Cancelled")
		b.open("/collections/photos/duplicates")
		b.shows(".groups", []string{larger, copied})
	})

	b.step("on a phone in the dark", func(*testing.T) {
		b.fitsPhone("/collections/photos/duplicates", "/collections/photos/duplicates?group=1", "/collections/photos/matrix", "/collections/photos/evaluation", "/collections/photos/audit")
	})

	b.step("without Redis", func(*testing.T) {
		b.redis.Stop()
		b.allow("503 (Service Unavailable)")
		b.open("/jobs")
		b.await(`says("Redis does not answer") && !says("tcp")`)
		b.open(searchPath(copied, ""))
		b.await(`$(".matches")`)
	})
}
