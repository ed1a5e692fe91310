package web_test

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

// awkwardKeys are in key order.
var awkwardKeys = []string{
	`odd #?+%/"quoted" 'twice' & a=b.jpg`,
	"odd #?+%/100%25 a+b, c#d?.jpg",
	"odd #?+%/<img src=x onerror=alert(1)>.jpg",
	"odd #?+%/crème 🍮.jpg",
	"odd #?+%/two\nlines.jpg",
}

func searchPath(key, more string) string {
	return "/collections/photos/search?key=" + url.QueryEscape(key) + more
}

func TestBrowsingAndSearching(t *testing.T) {
	const count = 60
	s, folder := harness.Start(t), harness.Pictures(t, count)
	keys := slices.Clone(awkwardKeys)
	for i, key := range keys {
		harness.Write(t, folder, key, harness.Picture(100+i))
	}
	for seed := range count {
		keys = append(keys, harness.Key(seed))
	}
	slices.Sort(keys)
	b := browse(t, s, "", folder)
	s.Index(t, "photos", tasks.IndexRequest{Source: folder, Methods: []string{"cch", "tnm", "pfg", "nrs", "circts"}})

	first := tasks.Example{Key: harness.Key(1)}
	// answer is what the page must show, found without the page.
	answer := func(query tasks.Query) (keys []string) {
		query.K = cmp.Or(query.K, 24)
		found, err := search.Search(t.Context(), s.Resources, "photos", query)
		harness.Check(b.t, err)
		for _, match := range found.Matches {
			keys = append(keys, match.Key)
		}
		return keys
	}

	b.step("pages and folders", func(*testing.T) {
		b.open("/")
		b.loaded(".cover")
		b.clickOn(`$(".card")`)
		b.shows(".rows", keys[:60])
		b.click("Next")
		b.shows(".rows", keys[60:])
		b.sees("61–65 of 65")
		b.click("Previous")
		b.shows(".rows", keys[:60])
		b.typeIn("#page", kb.Delete+"9"+kb.End+kb.Enter)
		b.shows(".rows", keys[60:])
		b.typeIn("#contains", "CRÈME"+kb.Enter)
		b.shows(".gallery", awkwardKeys[3:4])
		b.typeIn("#where", "width>200"+kb.Enter)
		b.sees("No images here")
		b.click("width>200")
		b.shows(".gallery", awkwardKeys[3:4])

		b.open("/collections/photos")
		b.await(`$$(".folder").length === 10`)
		b.click("More folders")
		b.await(`$$(".folder").length === 11 && !labelled("More folders")`)
	})

	b.step("the viewer", func(t *testing.T) {
		key := awkwardKeys[1]
		_, err := s.Client.SetAttributes(t.Context(), "photos", tasks.AttributesRequest{ByKey: map[string]map[string]string{key: {"seller": "Ann, <b>"}}})
		harness.Check(t, err)
		b.open("/collections/photos")
		b.clickOn(`$$(".marks a").find((link) => link.ariaLabel.endsWith(%s))`, key)
		b.await(`$(".copyable code").textContent === %s && says("192 × 128")`, folder+"/"+key)
		b.loaded(".pane")
		b.back()
		b.await(`!$("dialog") && $(".rows") && document.activeElement.ariaLabel === %s`, "View "+key)
		b.press(kb.Enter)
		b.click("Ann, <b>")
		b.shows(".rows", []string{key})
	})

	b.step("thumbnails that fail or stall", func(*testing.T) {
		b.allow("503 (Service Unavailable)")
		b.inject("/thumbnail", testenv.Unavailable)
		b.open("/collections/photos?prefix=odd")
		b.await(`says("Trying again") && !says("Changed or gone")`)
		b.mend()
		b.loaded(".rows")

		release := b.hold("/thumbnail")
		b.open("/collections/photos")
		b.click("Jobs")
		b.sees("1 worker alive")
		release()
	})

	b.step("the user's place", func(*testing.T) {
		b.open(searchPath(first.Key, ""))
		b.click("Show more")
		all := answer(tasks.Query{Example: first, K: 72})
		b.shows(".matches", all)
		b.locate(`$$(".matches .mount")[50]`)
		scroll := read[int](b, "Math.round(scrollY)")
		b.clickOn(`$$(".matches .mount")[50]`)
		b.await(`parameter("key") === %s && scrollY === 0`, all[50])
		b.back()
		b.await(`Math.round(scrollY) === %s && document.activeElement.title === %s`, scroll, all[50])
		b.choose("#method", "pfg")
		b.await(`parameter("method") === "pfg" && scrollY === 0`)
	})

	b.step("the folder field", func(*testing.T) {
		b.open(searchPath(first.Key, ""))
		b.typeIn("#prefix", "odd"+kb.Tab)
		b.shows(".matches", answer(tasks.Query{Example: first, Prefix: "odd"}))
		b.typeIn("#prefix", kb.Escape) // as its × does
		b.shows(".matches", answer(tasks.Query{Example: first}))
	})

	b.step("awkward keys", func(*testing.T) {
		b.open("/collections/photos")
		b.click("More folders")
		b.clickOn(`$$(".folder").find((folder) => folder.title.startsWith("odd"))`)
		b.shows(".rows", awkwardKeys)
		b.loaded(".rows")
		for i, key := range awkwardKeys {
			b.clickOn(`$$(".rows .mount")[%s]`, i)
			b.shows(".query", []string{key})
			b.shows(".matches", answer(tasks.Query{Example: tasks.Example{Key: key}}))
			b.back()
		}
		b.open(searchPath(awkwardKeys[4], "&prefix=odd+%23"))
		b.loaded(".query")
		listed := answer(tasks.Query{Example: tasks.Example{Key: awkwardKeys[4]}, Prefix: "odd #"})
		for i, key := range listed {
			b.clickOn(`$$(".score")[%s]`, i)
			b.await(`$("dialog .histograms")`)
			b.shows("dialog", []string{awkwardKeys[4], key})
			b.press(kb.Escape)
			b.await(`!$("dialog")`)
		}
	})

	b.step("by keyboard", func(*testing.T) {
		b.open("/collections/photos")
		b.typeIn(".rows a", kb.ArrowDown+kb.ArrowUp+kb.ArrowRight+kb.Enter)
		b.shows(".query", keys[1:2])
		b.typeIn("#region", kb.ArrowRight+kb.ArrowRight)
		b.press(kb.ArrowDown, chromedp.KeyModifiers(kb.ModifierShift))
		b.press(kb.Enter)
		b.shows(".matches", answer(tasks.Query{Example: tasks.Example{Key: keys[1], Region: &tasks.Region{X: 0.3, Y: 0.25, Width: 0.5, Height: 0.55}}}))
		b.press(kb.Escape) // the picture has kept the focus
		b.await(`!parameter("region")`)
	})

	b.step("a dragged rectangle", func(t *testing.T) {
		b.open(searchPath(first.Key, ""))
		b.loaded(".query")
		at := b.locate(`$("#region")`)
		// From within the picture to beyond its lower right corner.
		perform(b, "drag", chromedp.DragAndDropXY(at.X+at.Width/2, at.Y+at.Height/4, at.X+at.Width+20, at.Y+at.Height+20))
		region, err := tasks.ParseRegion(read[string](b, `parameter("region")`))
		harness.Check(t, err)
		if math.Abs(region.X-0.5)+math.Abs(region.Y-0.25)+math.Abs(region.Width-0.5)+math.Abs(region.Height-0.75) > 0.03 {
			t.Errorf("the region is %+v", region)
		}
		b.shows(".matches", answer(tasks.Query{Example: tasks.Example{Key: first.Key, Region: region}}))
	})

	b.step("more and less like", func(*testing.T) {
		query := tasks.Query{Example: first}
		b.open(searchPath(first.Key, ""))
		b.clickOn(`$("#like-cch-9")`)
		query.Like = []tasks.Example{{Key: answer(query)[9]}}
		b.clickOn(`$("#unlike-cch-0")`)
		query.Unlike = []tasks.Example{{Key: answer(query)[0]}}
		b.shows(".matches", answer(query))
		b.clickOn(`$(".marked.like a")`)
		query.Like = nil
		b.shows(".matches", answer(query))
	})

	b.step("hasty marks", func(t *testing.T) {
		b.open(searchPath(first.Key, ""))
		listed := answer(tasks.Query{Example: first})
		release := b.hold("/search")
		for rank := range 3 {
			b.run(`$("#like-cch-` + strconv.Itoa(rank) + `").click()`)
		}
		release()
		query := tasks.Query{Example: first, Like: []tasks.Example{{Key: listed[0]}, {Key: listed[1]}, {Key: listed[2]}}}
		b.shows(".matches", answer(query))

		query.Unlike = []tasks.Example{{Key: answer(query)[0]}}
		b.clickOn(`$("#unlike-cch-0")`)
		x, y := b.locate(`$("#unlike-cch-0")`).middle()
		perform(b, "end a double click", chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
		b.shows(".matches", answer(query))
	})

	b.step("side by side", func(*testing.T) {
		b.open(searchPath(first.Key, ""))
		b.choose("#versus", "pfg")
		left, right := answer(tasks.Query{Example: first}), answer(tasks.Query{Example: first, Method: "pfg"})
		b.shows(".column:first-child", left)
		b.shows(".column:last-child", right)
		b.shows(".column:last-child li:has(.flag)", slices.DeleteFunc(right, func(key string) bool { return slices.Contains(left, key) }))
	})

	b.step("why", func(t *testing.T) {
		b.open(searchPath(first.Key, ""))
		b.clickOn(`$(".score")`)
		for method, drawn := range map[string]string{
			"cch": ".histograms span", "tnm": "canvas:not([hidden])", "pfg": ".flow .shared", "nrs": ".small img", "circts": ".parts .meter",
		} {
			want, err := search.Explain(t.Context(), s.Resources, "photos", tasks.Query{Example: first, Method: method}, answer(tasks.Query{Example: first})[0])
			harness.Check(t, err)
			b.choose("dialog select", method)
			b.await(`$(%s) && says(%s) && says(%s) && $(".verdict p").textContent === %s`, "dialog "+drawn, want.Summary, fmt.Sprintf("%.3f", want.Score), want.Plain)
		}
		b.open(searchPath(first.Key, "&method=nrs"))
		b.clickOn(`$(".score")`)
		b.await(`$(".verdict strong")?.textContent === $(".score").textContent`)
	})

	b.step("uploads", func(t *testing.T) {
		file := func(seed int) []string { return []string{filepath.Join(folder, harness.Key(seed))} }
		found := func(seed int) {
			t.Helper()
			b.await(`$(".query h2")?.textContent === %s`, filepath.Base(harness.Key(seed)))
			b.shows(".matches", answer(tasks.Query{Example: tasks.Example{Image: harness.Picture(seed)}}))
			b.loaded(".query")
			b.await(`says("Seen before") && says(%s)`, "The same file as "+harness.Key(seed))
		}
		b.open("/collections/photos")
		perform(b, "choose a file", chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), file(2)))
		found(2)
		for _, event := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
			_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
				Type: event, X: 600, Y: 400, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: file(3), DragOperationsMask: 1},
			})
			harness.Check(t, err)
		}
		found(3)
		const paste = `((clipboardData) => (clipboardData.items.add(new File([Uint8Array.from(atob(%s), (c) => c.charCodeAt())], %s)),
			dispatchEvent(new ClipboardEvent("paste", { clipboardData })), true))(new DataTransfer())`
		b.await(paste, harness.Picture(4), filepath.Base(harness.Key(4)))
		found(4)

		b.await(paste, specimen.TIFF(scene.Draw(900, 192, 128)), "scan.tiff") // which browsers cannot show
		b.sees("Not seen before")
		b.loaded(".query")

		page := scene.Draw(901, 480, 320)
		draw.Draw(page, image.Rect(240, 160, 432, 288), specimen.Decode(harness.Picture(5)), image.Point{}, draw.Src)
		b.await(paste, specimen.PNG(page), "post.png")
		b.sees("Made from the same picture as " + harness.Key(5))
		if corner := read[[]float64](b, `(({ x, y }) => [x, y])($(".seen polygon").points[2])`); math.Hypot(corner[0]-0.9, corner[1]-0.9) > 0.02 {
			t.Errorf("the match's lower right corner is drawn at %v", corner)
		}

		b.allow("422 (Unprocessable Entity) at " + b.server.URL + "/v1/preview")
		b.await(paste, []byte("plain words"), "notes.txt")
		b.await(`says("notes.txt cannot be read as a picture") && labelled("Choose another file")`)
		perform(b, "reload", chromedp.Reload())
		b.sees("Choose an image to search with")
	})

	b.step("words without their method", func(*testing.T) {
		b.typeIn("#text", "crème"+kb.Enter)
		b.await(`labelled("Add clip")`)
		b.click("Find files by this name")
		b.shows(".gallery", awkwardKeys[3:4])
	})

	b.step("a method that is not indexed", func(*testing.T) {
		b.open(searchPath(first.Key, "&method=itrcts"))
		b.click("Add itrcts")
		b.await(`$(".matches")`)
		b.shows(".matches", answer(tasks.Query{Example: first, Method: "itrcts"}))
	})

	b.step("on a phone in the dark", func(*testing.T) {
		b.fitsPhone("/", "/jobs", "/collections/photos", "/collections/photos/index", searchPath(awkwardKeys[2], "&versus=pfg"))
		b.open(searchPath(first.Key, ""))
		b.await(`onFirstScreen($(".matches li"))`)
		swipe := func() {
			x, y := b.locate(`$("#region")`).middle()
			for i, phase := range []input.DispatchTouchEventType{"touchStart", "touchMove", "touchEnd"} {
				finger := []*input.TouchPoint{{X: x + 30*float64(min(i, 1)), Y: y + 30*float64(min(i, 1))}}
				_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: phase, TouchPoints: finger})
				harness.Check(b.t, err)
			}
		}
		swipe()
		b.click("Choose a part") // which is offered only while there is no region
		swipe()
		b.await(`parameter("region")`)
	})
}
