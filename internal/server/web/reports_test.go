package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

func TestReports(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 30)
	const copied, larger = "mountains/000.jpg", "mountains/<i>large & 100%.jpg"
	harness.Write(t, folder, larger, scene.JPEG(0, 384, 256))
	b := browse(t, s, "", folder)
	s.Index(t, "photos", tasks.IndexRequest{Source: folder, Methods: []string{"cch", "itrcts"}})

	b.step("duplicates", func(t *testing.T) {
		b.open("/collections/photos/duplicates")
		b.click("Find duplicates")
		b.sees("Keep")
		b.shows(".groups", []string{larger, copied})
		b.loaded(".groups")
		if export := read[string](b, `fetch(labelled("CSV").href).then((response) => response.text())`); !strings.Contains(export, larger) {
			t.Errorf("the export is %q", export)
		}
	})

	b.step("matrix", func(t *testing.T) {
		b.open("/collections/photos/matrix")
		b.click("Compute the matrix")
		b.sees("31 × 31")
		b.loaded(".map")
		at := b.locate(`$(".map")`)
		perform(b, "click the top right cell", chromedp.MouseClickXY(at.X+at.Width-4, at.Y+4))
		b.shows(".chosen", []string{"balloons/008.jpg", "sailboats/021.jpg"})
		b.press(kb.ArrowDown + kb.ArrowLeft)
		b.shows(".chosen", []string{"balloons/018.jpg", "sailboats/011.jpg"})
		pair, err := search.Explain(t.Context(), s.Resources, "photos", tasks.Query{Example: tasks.Example{Key: "balloons/018.jpg"}}, "sailboats/011.jpg")
		harness.Check(t, err)
		b.sees(fmt.Sprintf("%.3f", pair.Score))
	})

	b.step("evaluation", func(t *testing.T) {
		b.open("/collections/photos/evaluation")
		b.click("itrcts")
		b.click("Evaluate")
		b.await(`$$(".chart polyline").length === 4`)
		result, err := tasks.Await[tasks.EvaluationResult](t.Context(), s.Client, read[string](b, `parameter("job")`))
		harness.Check(t, err)
		for _, m := range result.Methods {
			b.await(`texts("tr").some((row) => row.startsWith(%s))`, fmt.Sprintf("%s%.1f%%", m.Method, 100*m.MAP))
		}
	})

	b.step("after a change", func(t *testing.T) {
		harness.Write(t, folder, larger, harness.Picture(50))
		s.Index(t, "photos", tasks.IndexRequest{})
		b.open("/collections/photos/duplicates")
		b.sees("collection photos has changed")
		b.shows(".groups", []string{larger, copied})
	})

	b.step("on a phone in the dark", func(*testing.T) {
		b.fitsPhone("/collections/photos/duplicates", "/collections/photos/matrix", "/collections/photos/evaluation")
	})
}
