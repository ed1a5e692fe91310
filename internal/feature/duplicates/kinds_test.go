package duplicates_test

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

var loosely = tasks.DuplicatesRequest{Match: tasks.RelationSimilar}

// TestKindsOfLibrary has a library for each way in which a person could lose a picture, or miss a copy.
func TestKindsOfLibrary(t *testing.T) {
	testenv.Long(t)
	s := harness.Start(t)
	for name, kind := range map[string]func(library){
		"names": keepsByName, "bytes": keepsTheEarlierEncoding, "enlargements": keepsRealDetail, "damage": keepsTheWholeFile,
		"animations": animations, "bills": bills, "chats": chats, "burst": burst, "colourways": colourways, "icons": icons,
		"plain": plainPictures, "charts": charts, "logos": whiteLogos, "cutouts": cutOuts, "watermarks": watermarks, "grades": grades,
	} {
		t.Run(name, func(t *testing.T) {
			kind(library{t, s, name, t.TempDir()})
		})
	}
}

func (l library) holding(contents files) library {
	l.write(contents)
	l.index()
	return l
}

// wantRemovable holds for the default search, and for the loosest, which it returns.
func (l library) wantRemovable(keys ...string) (result tasks.DuplicatesResult) {
	l.Helper()
	for _, request := range []tasks.DuplicatesRequest{byDefault, loosely} {
		if result = l.search(request); !slices.Equal(removable(result), keys) {
			l.Errorf("got %q, want %q removable", summary(result), keys)
		}
	}
	return result
}

func keepsByName(l library) {
	l.holding(files{
		"p0.jpg": full(0), "p0 (1).jpg": full(0), "p1.jpg": full(1), "p1 - Copy.jpg": full(1),
		"p2.jpg": full(2), ".Trash-1000/files/p2.jpg": full(2), "#recycle/p2.jpg": full(2), "$RECYCLE.BIN/$R1.jpg": full(2),
		".trashed-1700000000-p2.jpg": full(2), "@eaDir/p2.jpg/SYNOPHOTO_THUMB_XL.jpg": small(2),
	}).want(byDefault, "p0.jpg, p0 (1).jpg identical!", "p1.jpg, p1 - Copy.jpg identical!")
}

func keepsTheEarlierEncoding(l library) {
	dated := specimen.TakenAt(specimen.JPEG(photo(3), 85), "2023:07:14 15:30:00")
	result := l.holding(files{
		"a/original": full(1), "a/converted": specimen.PNG(specimen.Decode(specimen.JPEG(photo(1), 25))),
		"b/original": specimen.JPEG(photo(2), 85), "b/converted": specimen.PNG(specimen.Decode(specimen.JPEG(photo(2), 85))),
		"c/original": dated, "c/converted": specimen.JPEG(specimen.Decode(dated), 98),
		"d/original": full(4), "d/converted": specimen.GIF(specimen.Decode(full(4))),
	}).search(byDefault)
	l.wantKeepers(result, "a/original", "b/original", "c/original", "d/original")
}

func (l library) wantKeepers(result tasks.DuplicatesResult, keys ...string) {
	l.Helper()
	if !slices.EqualFunc(result.Groups, keys, func(group tasks.DuplicateGroup, key string) bool { return group.Keys[0] == key }) {
		l.Errorf("got %q, want the keepers %q", summary(result), keys)
	}
}

func keepsRealDetail(l library) {
	result := l.holding(files{
		"a/original": full(2), "a/enlarged": specimen.JPEG(specimen.Scaled(specimen.Decode(full(2)), 2), 90),
		"b/original": full(3), "b/from-thumbnail": specimen.JPEG(specimen.Scaled(specimen.Decode(small(3)), 3), 90),
	}).search(byDefault)
	l.wantKeepers(result, "a/original", "b/original")
}

func keepsTheWholeFile(l library) {
	whole := full(1)
	l.wantKeepers(l.holding(files{"whole": whole, "short": whole[:len(whole)-3]}).search(byDefault), "whole")
}

func animations(l library) {
	frame := func(seed uint64) image.Image { return scene.Draw(seed, 192, 128) }
	l.holding(files{
		"a.gif": specimen.GIF(frame(1), frame(2)), "b.gif": specimen.GIF(frame(1), frame(3)),
		"a.tif": specimen.TIFF(frame(4), frame(5)), "b.tif": specimen.TIFF(frame(4), frame(6), frame(7)),
		"moving.gif": specimen.GIF(frame(8), frame(9)), "still.jpg": specimen.JPEG(frame(8), 90),
	}).wantRemovable()
}

func bill(month, due string) []byte {
	page := specimen.Plain(620, 877, color.White)
	specimen.Box(page, image.Rect(40, 40, 580, 110), color.RGBA{20, 70, 140, 255})
	specimen.Text(page, 60, 88, 30, color.White, "Riverside Water")
	for line := range 22 {
		text := fmt.Sprintf("%d. Supply and drainage for zone %d, at the standing rate of %d.%02d a unit", line+1, line*7%13, line%4, line*37%100)
		specimen.Text(page, 50, 220+24*line, 14, color.Black, text[:len(text)-line*11%30])
	}
	specimen.Text(page, 50, 160, 14, color.Black, "Period: "+month)
	return specimen.JPEG(specimen.Text(page, 400, 800, 14, color.Black, "Amount due: "+due), 90)
}

func bills(l library) {
	l.holding(files{"january": bill("2023-01", "41.20"), "february": bill("2023-02", "38.75"), "corrected": bill("2023-01", "47.20")})
	l.want(byDefault)
	l.wantAllSimilar(3)
}

func (l library) wantAllSimilar(count int) {
	l.Helper()
	result := l.search(loosely)
	if len(result.Groups) != 1 || len(result.Groups[0].Keys) != count {
		l.Errorf("got %q, want one group of %d", summary(result), count)
	}
	for key, m := range members(result) {
		if m.Relation != tasks.RelationSimilar {
			l.Errorf("%s is %s", key, m.Relation)
		}
	}
}

func chats(l library) {
	lines := []string{"See you at six", "Bring the keys", "Is it still on?", "The train is late", "Thanks a lot", "Call me back", "Who has the map?"}
	contents := files{}
	for chat := range 3 {
		screen := specimen.Plain(360, 720, color.RGBA{236, 229, 221, 255})
		specimen.Text(specimen.Box(screen, image.Rect(0, 0, 360, 70), color.RGBA{7, 94, 84, 255}), 60, 45, 20, color.White, "Family")
		for i := range 9 {
			corner := image.Pt(15+i%2*130, 90+i*66)
			specimen.Box(screen, image.Rect(0, 0, 200, 48).Add(corner), []color.Color{color.White, color.RGBA{200, 245, 170, 255}}[i%2])
			specimen.Text(screen, corner.X+10, corner.Y+30, 14, color.Black, lines[(i+chat*2)%len(lines)])
		}
		contents[fmt.Sprint("chat", chat)] = specimen.JPEG(screen, 90)
	}
	l.holding(contents).want(byDefault)
	l.wantAllSimilar(3)
}

func burst(l library) {
	contents := files{}
	for i := range 4 {
		frame := specimen.Box(photo(1), image.Rect(0, 0, 10, 16).Add(image.Pt(100+14*i, 200)), color.RGBA{200, 30, 30, 255})
		contents[fmt.Sprint("frame", i)] = specimen.JPEG(frame, 92)
		if i == 2 {
			contents["small"] = specimen.JPEG(specimen.Scaled(frame, 0.5), 85)
		}
	}
	l.holding(contents).wantRemovable("small")
}

func colourways(l library) {
	contents := files{}
	for name, dye := range map[string]color.RGBA{
		"red": {190, 40, 40, 255}, "green": {30, 120, 40, 255}, "navy": {25, 30, 75, 255}, "black": {30, 30, 30, 255}, "teal": {30, 115, 90, 255},
	} {
		shirt := specimen.Box(specimen.Plain(320, 320, color.White), image.Rect(90, 60, 230, 280), dye)
		specimen.Box(shirt, image.Rect(40, 60, 280, 120), dye)
		specimen.Box(shirt, image.Rect(140, 60, 180, 78), color.White)
		specimen.Text(specimen.Text(shirt, 108, 170, 40, color.White, "SURF"), 112, 215, 30, color.White, "1984 ~")
		contents[name] = specimen.JPEG(shirt, 90)
	}
	for key, m := range members(l.holding(contents).wantRemovable()) {
		if !slices.ContainsFunc(m.Differences, func(name string) bool { return slices.Contains([]string{"hue", "grey", "colour", "saturation"}, name) }) {
			l.Errorf("%s differs by %q", key, m.Differences)
		}
	}
}

func icons(l library) {
	contents := files{}
	for _, sign := range []string{"←", "→", "↑", "↓", "6", "9", "b", "d"} {
		contents["icon"+sign] = specimen.PNG(specimen.Text(specimen.Plain(96, 96, color.White), 14, 72, 68, color.Black, sign))
	}
	for key, m := range members(l.holding(contents).wantRemovable()) {
		for _, name := range m.Differences {
			if slices.Contains(m.Differences, "un"+name) {
				l.Errorf("%s is both %s and not", key, name)
			}
		}
	}
}

func plainPictures(l library) {
	flag := specimen.Box(specimen.Plain(300, 200, color.White), image.Rect(0, 0, 100, 200), color.RGBA{0, 40, 160, 255})
	specimen.Box(flag, image.Rect(200, 0, 300, 200), color.RGBA{220, 30, 40, 255})
	sky := specimen.Plain(300, 200, color.White)
	for y := range 200 {
		specimen.Box(sky, image.Rect(0, y, 300, y+1), color.RGBA{uint8(70 + y/2), uint8(130 + y/3), 230, 255})
	}
	l.holding(files{
		"flag/a": specimen.PNGAt(flag, png.BestCompression), "flag/b": specimen.PNGAt(flag, png.NoCompression),
		"sky/a": specimen.Commented(specimen.JPEG(sky, 90), "June"), "sky/b": specimen.JPEG(sky, 90),
	}).want(byDefault, "flag/a, flag/b copy!", "sky/a, sky/b copy!")
}

func charts(l library) {
	contents := files{}
	for n := range 3 {
		chart := specimen.Box(specimen.Plain(640, 480, color.White), image.Rect(60, 40, 62, 420), color.Black)
		specimen.Text(specimen.Box(chart, image.Rect(60, 418, 600, 420), color.Black), 280, 455, 16, color.Black, "time (s)")
		for x := range 530 {
			y := 230 + int(150*math.Sin(float64(x)/float64(30+17*n)+float64(n))*math.Cos(float64(x)/170))
			specimen.Box(chart, image.Rect(0, 0, 2, 5).Add(image.Pt(65+x, y)), color.RGBA{30, 110, 180, 255})
		}
		contents[fmt.Sprint(n, "/full")] = specimen.PNG(chart)
		contents[fmt.Sprint(n, "/small")] = specimen.PNG(specimen.Scaled(chart, 0.6))
	}
	l.holding(contents).want(byDefault, "0/full, 0/small copy!", "1/full, 1/small copy!", "2/full, 2/small copy!")
}

func whiteLogos(l library) {
	contents := files{}
	for _, name := range []string{"Acme", "Orbit", "Zing"} {
		logo := specimen.Text(specimen.Plain(400, 200, color.Transparent), 30, 140, 130, color.White, name)
		contents[name+"/full"] = specimen.PNG(logo)
		contents[name+"/half"] = specimen.PNG(specimen.Scaled(logo, 0.5))
	}
	l.holding(contents).want(byDefault, "Acme/full, Acme/half copy!", "Orbit/full, Orbit/half copy!", "Zing/full, Zing/half copy!")
}

func cutOuts(l library) {
	cut := photo(4)
	for y := range 256 {
		for x := range 384 {
			if math.Hypot(float64(x-192)/170, float64(y-128)/115) > 1 {
				cut.Set(x, y, color.Transparent)
			}
		}
	}
	result := l.holding(files{
		"transparent": specimen.PNG(cut), "on-black": specimen.JPEG(specimen.Over(cut, color.Black), 90), "on-white": specimen.JPEG(specimen.Over(cut, color.White), 90),
	}).search(byDefault)
	if l.wantKeepers(result, "transparent"); len(members(result)) != 2 {
		l.Errorf("got %q", summary(result))
	}
}

func watermarks(l library) {
	ink := color.NRGBA{255, 255, 255, 130}
	tiled := photo(3)
	for i := range 15 {
		specimen.Text(tiled, 10+i%3*130, 35+i/3*50, 24, ink, "sample")
	}
	l.holding(files{
		"a/original": specimen.JPEG(photo(2), 90), "a/corner": specimen.JPEG(specimen.Text(photo(2), 270, 240, 22, ink, "© studio"), 90),
		"b/original": specimen.JPEG(photo(9), 90), "b/centre": specimen.JPEG(specimen.Text(photo(9), 110, 140, 40, ink, "PROOF"), 90),
		"c/original": specimen.JPEG(photo(3), 90), "c/covered": specimen.JPEG(tiled, 90),
	}).want(byDefault, "a/original, a/corner edited", "b/original, b/centre edited", "c/original, c/covered edited")
}

func grades(l library) {
	grade := func(change func(r, g, b float64) (float64, float64, float64)) []byte {
		return specimen.JPEG(specimen.Recoloured(photo(4), change), 85)
	}
	l.holding(files{
		"original": specimen.TakenAt(full(4), "2023:07:14 15:30:00"),
		"warm":     grade(func(r, g, b float64) (float64, float64, float64) { return r * 1.15, g, b * 0.8 }),
		"contrast": grade(func(r, g, b float64) (float64, float64, float64) { return 1.3*r - 38, 1.3*g - 38, 1.3*b - 38 }),
		"sepia": grade(func(r, g, b float64) (float64, float64, float64) {
			grey := 0.3*r + 0.59*g + 0.11*b
			return grey * 1.1, grey * 0.95, grey * 0.7
		}),
	}).want(byDefault, "original, contrast edited, sepia edited, warm edited")
}
