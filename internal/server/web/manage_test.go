package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/catalog"
)

// TestLifeOfACollection gives the token as a browser does, and starts with no worker.
func TestLifeOfACollection(t *testing.T) {
	s, folder := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir()), harness.Pictures(t, 12)
	harness.Write(t, folder, "<b>broken.jpg", harness.Picture(0)[:40])
	b := browse(t, s, "secret", folder)
	state := func(want string) { b.await(`$(".job")?.dataset.state === %s`, want) }

	perform(b, "sign in", chromedp.Navigate(strings.Replace(b.server.URL, "//", "//me:secret@", 1)))
	b.sees("No collections yet")
	b.click("New collection")
	b.back()
	b.await(`!$("dialog") && says("No collections yet")`)
	b.click("New collection")
	b.typeIn("[name=name]", "Photos")
	b.click("Methods fusion")
	b.click("Create and index")
	b.await(`says("Try photos.") && $(".complaint").getBoundingClientRect().bottom < $("dialog").getBoundingClientRect().bottom`)
	b.typeIn("[name=name]", kb.Home+kb.Delete+"p")
	b.allow("403 (Forbidden)")
	b.typeIn("[name=below]", ".."+kb.Enter)
	b.sees("is not within an allowed source")
	b.press(kb.Backspace + kb.Backspace)
	b.clickOn(`$("[value=cch]")`)
	b.clickOn(`$("[value=fusion]")`)
	b.click("Create and index")
	b.sees("No worker is alive")
	b.click("Collections")
	b.sees("Waiting to be indexed")

	b.click("Jobs")
	b.sees("0 workers alive")
	b.click("Cancel")
	state("cancelled")
	b.click("photos")
	b.sees("Not indexed yet")
	b.click("Jobs")
	b.click("Retry")
	state("queued")
	b.click("photos")
	b.sees("The images appear here")
	stopWorker := s.AddWorker(t)
	b.sees("1–12 of 12")
	b.loaded(".rows")

	b.click("Index")
	b.shows(".skips", []string{"<b>broken.jpg"})
	b.await(`$(".skips p").textContent.length > 10`)
	harness.Check(t, os.Remove(filepath.Join(folder, "<b>broken.jpg")))
	b.click("Methods cch")
	b.clickOn(`$("[value=itrcts]")`)
	b.typeIn("[name=exclude]", "reef/")
	b.allow("422 (Unprocessable Entity)")
	b.typeIn("[name=schedule]", "@every -5m")
	b.click("Reindex")
	b.await(`!$(".skips") && says("0 indexed, 12 unchanged") && says("Not saved yet") && $("[name=exclude]").value === "reef/"`)
	b.click("Save")
	b.await(`$(".complaint")?.textContent.includes("@every -5m")`)
	b.run(`$("[name=schedule]").select()`)
	b.typeIn("[name=schedule]", "@daily")
	b.click("Save")
	b.await(`says("11 images") && says("Next run: ") && labelled("Methods cch, itrcts")`)

	stopWorker()
	b.clickOn(`$("[value=pfg]")`)
	b.click("Save")
	b.click("Cancel")
	b.await(`!$(".job") && labelled("Methods cch, itrcts")`)
	summary, err := catalog.Summarise(t.Context(), s.Resources.Indexes.Of("photos"))
	if got := strings.Join(summary.Searchable, " "); err != nil || got != "cch itrcts" {
		t.Errorf("the index has %q, %v", got, err)
	}

	b.click("Delete collection")
	b.click("Delete")
	b.sees("No collections yet")
	b.allow("404 (Not Found) at " + b.server.URL + "/v1/collections/photos")
	b.open("/collections/photos")
	b.sees("There is no collection photos")

	b.click("Jobs")
	b.await(`labelled("Queues in asynqmon")`)
	_, err = chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(`[href="/monitor/"]`)))
	harness.Check(t, err)
	b.await(`labelled("nearset-jobs") && (labelled("nearset-jobs").click(), true)`) // the charts above it are still moving it
	b.await(`location.pathname === "/monitor/queues/nearset-jobs" && says("Completed")`)
	b.await(`says("Back to nearset")`)

	b.allow("ERR_CONNECTION_", "ERR_EMPTY_RESPONSE")
	b.open("/jobs")
	b.server.Close()
	b.click("Collections")
	b.sees("The server does not answer")
}
