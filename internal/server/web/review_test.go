package web_test

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

func TestReviewingDuplicates(t *testing.T) {
	b := deploy(t)
	// The groups are in this order both by path and by the space that they free.
	const kept, twin = "a/Family/2023/Summer/IMG_20230714_153012.jpg", "a/Old laptop/2023/Summer/IMG_20230714_153012.jpg"
	for _, key := range []string{kept, twin} {
		b.put(key, scene.JPEG(1, 4200, 600))
	}
	for _, key := range []string{"b/1.jpg", "b/2.jpg", "b/3.jpg"} {
		b.put(key, scene.JPEG(2, 300, 200))
	}
	for seed := range 32 {
		for _, name := range []string{"1", "2"} {
			b.put(fmt.Sprintf("c/%02d-%s.jpg", seed, name), harness.Picture(10+seed))
		}
	}
	b.put("d/plain.png", specimen.PNG(scene.Draw(3, 480, 320)))
	b.put("d/stamped.png", specimen.PNG(specimen.Box(scene.Draw(3, 480, 320), image.Rect(360, 32, 408, 64), color.RGBA{R: 255, B: 255, A: 255})))
	b.Index(t, "photos", tasks.IndexRequest{Source: "s3://photos", Methods: []string{"cch"}})
	const page = "/collections/photos/duplicates"

	first := harness.Do[tasks.DuplicatesResult](t, b.Service, "photos", tasks.DuplicatesRequest{})
	b.open(page)
	job := read[string](b.browser, `new URL($("#review").href).searchParams.get("job")`)
	// wantRemovable checks what tidy would move outside c/, by a search that the page does not show.
	wantRemovable := func(want ...string) {
		b.t.Helper()
		b.await(`!$("[data-saving]")`)
		found := map[string]bool{}
		for _, group := range harness.Do[tasks.DuplicatesResult](b.t, b.Service, "photos", tasks.DuplicatesRequest{}).Groups {
			for _, member := range group.Members {
				if member.Removable && member.Key[0] != 'c' {
					found[member.Key] = true
				}
			}
		}
		if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, want) {
			b.t.Fatalf("%q are removable, want %q", got, want)
		}
	}
	if len(first.Groups) != 35 {
		t.Fatalf("there are %d groups", len(first.Groups))
	}

	b.step("the list", func(*testing.T) {
		b.await(`texts("#group-1 mark").join() === "Family,Old laptop"`)
		b.click("Show more (5 left)")
		b.locate(`$("#group-35")`)
		scroll := read[int](b.browser, "Math.round(scrollY)")
		b.clickOn(`$("#group-35")`)
		b.sees("Group 35 of 35")
		b.back()
		b.await(`!$("dialog") && Math.round(scrollY) === %s && document.activeElement.id === "group-35"`, scroll)
		b.click("Edited 1")
		b.shows(".groups", []string{"d/plain.png", "d/stamped.png"})
	})

	b.step("differences, zoom and flip", func(t *testing.T) {
		b.click("Review")
		b.sees("They differ in 1 place.")
		mark := read[box](b.browser, `(({ x, y, width, height }) => ({ x, y, width, height }))($(".other .sheet > .outlines polygon").getBBox())`)
		if x, y := mark.middle(); math.Hypot(x-0.8, y-0.15) > 0.03 || mark.Width > 0.2 {
			t.Errorf("the mark is at %+v", mark)
		}
		b.press("d")
		b.await(`!$("polygon")`)

		b.open(page + "?sort=path&group=1&job=" + job)
		b.clickOn(`$(".other .pane")`)
		b.await(`$$(".detail img").filter((image) => image.naturalWidth === 4200).length === 2`)
		b.press("f")
		const places = `$$(".sheet").map((sheet) => JSON.stringify(sheet.getBoundingClientRect()))`
		const onTop = `$(".compared").innerText.includes(%s) && !$(".compared").innerText.includes(%s)`
		b.await(`new Set(`+places+`).size === 1 && `+onTop, twin, kept)
		b.press("f")
		b.await(onTop, kept, twin)
		b.press("s")
	})

	b.step("deciding and undoing", func(*testing.T) {
		b.press("k")
		b.sees("Group 2 of 35")
		b.press(kb.ArrowDown + "t")
		wantRemovable(kept, "b/2.jpg")
		b.click("Keep all")
		wantRemovable(kept)
		b.press("u")
		wantRemovable(kept, "b/2.jpg")
		b.press("uu")
		b.sees("Group 1 of 35")
		wantRemovable(twin, "b/2.jpg", "b/3.jpg")

		b.press("ab")
		b.await(`!$("[data-saving]")`)
		b.open(page + "?status=open&sort=path&job=" + job)
		b.await(`says("2 of 35 groups reviewed") && says("the decisions have changed") && $(".group").id === "group-3"`)
		wantRemovable(twin)
	})

	b.step("not the same", func(t *testing.T) {
		b.open(page + "?group=35&job=" + job)
		b.press("n")
		b.await(`says("Not the same · that was the last group") && !$("[data-saving]")`)
		b.press(kb.Escape)
		b.await(`!$("dialog")`)
		b.click("Find duplicates")
		b.await(`says("1 of 33 groups reviewed") && !says("Edited") && !says("out of date")`)
	})

	b.step("a decision that cannot be saved", func(*testing.T) {
		b.allow("503 (Service Unavailable)")
		b.inject("/decisions", testenv.Unavailable)
		b.click("Review")
		b.press("b")
		b.await(`says("was not saved") && says("1 of 33 groups reviewed")`)
		b.mend()
		b.press(kb.Escape)
		b.await(`!$("dialog")`)
	})

	b.step("the command", func(*testing.T) {
		b.click("Clear the copies…")
		b.sees("33 files will move.")
		b.typeIn("[name=place]", kb.End+"/it's $here")
		b.sees(`nearset tidy photos --to='s3://photos/set-aside/it'\''s $here' --apply`)
	})
}

func TestTheReviewSaysWhatTidyWillMove(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	photo := scene.Draw(1, 384, 256)
	crop := specimen.JPEG(photo.SubImage(image.Rect(40, 30, 360, 240)), 95)
	small := specimen.JPEG(specimen.Scaled(photo, 0.5), 85)
	for _, key := range []string{"crop.jpg", "crop (1).jpg"} {
		harness.Write(t, folder, key, crop)
	}
	for _, key := range []string{"small.jpg", "small (1).jpg"} {
		harness.Write(t, folder, key, small)
	}
	harness.Write(t, folder, "a.jpg", specimen.JPEG(photo, 95))
	s.Index(t, "photos", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	search := func() tasks.DuplicatesResult {
		return harness.Do[tasks.DuplicatesResult](t, s, "photos", tasks.DuplicatesRequest{})
	}
	keys := []string{"a.jpg", "crop.jpg", "crop (1).jpg", "small.jpg", "small (1).jpg"}
	search()
	b := browse(t, s, "", folder)
	const page = "/collections/photos/duplicates?sort=path"
	b.open(page)
	job := read[string](b, `new URL($("#review").href).searchParams.get("job")`)

	// Group 1 has a.jpg, the two small files and crop.jpg, which is the keeper of group 2.
	for _, c := range []struct {
		name, keys string
		moved      []string
	}{
		{"one of two twins is set apart", "n", []string{"crop (1).jpg", "small (1).jpg"}},
		{"the shared file loses to its twin", "bk", []string{"crop.jpg"}},
		{"and that is undone", "bku", []string{"crop (1).jpg"}},
		{"an undo in the other group", kb.ArrowRight + "b" + kb.ArrowLeft + "au", []string{"small (1).jpg", "small.jpg"}},
		{"a reset of the other group", kb.ArrowRight + "b" + kb.ArrowLeft + "a" + kb.ArrowLeft + "r", []string{"small (1).jpg", "small.jpg"}},
	} {
		b.step(c.name, func(t *testing.T) {
			harness.Check(t, s.Client.Decide(t.Context(), "photos", tasks.Decision{As: tasks.DecideUndecided, Keys: keys}))
			b.open(page + "&group=1&job=" + job)
			for _, key := range c.keys {
				b.press(string(key))
			}
			b.await(`!$("[data-saving]")`)

			var moved []string
			for _, group := range search().Groups {
				for _, member := range group.Members {
					if member.Removable {
						moved = append(moved, member.Key)
					}
				}
			}
			slices.Sort(moved)
			if !slices.Equal(moved, c.moved) {
				t.Errorf("%q would move, want %q", moved, c.moved)
			}
			for _, row := range read[[][]string](b, `$$(".members li").map((row) => [".path", ".badge"].map((part) => row.querySelector(part).textContent))`) {
				if key, fate := row[0], row[1]; slices.Contains(moved, key) != (fate == "Removable") {
					t.Errorf("%s is shown as %q, and %q would move", key, fate, moved)
				}
			}
		})
	}

	b.step("a crop is said to show less", func(*testing.T) {
		b.open(page + "&group=1&job=" + job)
		b.clickOn(`$$(".strip button").find((button) => button.textContent.startsWith("crop"))`)
		b.sees("Where they overlap, no spot differs")
	})
}
