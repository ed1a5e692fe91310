package picture

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func TestHEICStartsWithItsOwnPixels(t *testing.T) {
	want := FromImage(scene.Draw(3, 99, 67), 99)
	for name, data := range readAll(t, "testdata/*.heic") {
		got, total := mustLoad(t, data, 99), 0
		for x := range 24 {
			d := int(got.Grey()[x]) - int(want.Grey()[x])
			total += max(d, -d)
		}
		if total > 24*6 {
			t.Errorf("%s: the first pixels are off by %d levels", name, total/24)
		}
	}
}

func TestSmallHEICInRGB(t *testing.T) {
	got := mustLoad(t, testenv.Read(t, "testdata/other/rgb.heic"), 6)
	if d := distance(got, FromImage(scene.Draw(3, 200, 136), 6)); d > 2 {
		t.Errorf("off by %.2f levels", d)
	}
}

func TestGreyHEICIsNeutral(t *testing.T) {
	grey := mustLoad(t, testenv.Read(t, "../hevc/testdata/grey.heic"), 50)
	colour := mustLoad(t, testenv.Read(t, "../hevc/testdata/444.heic"), 50)
	luma := colour.Grey()
	if d := distance(grey, &Picture{Width: colour.Width, Height: colour.Height, R: luma, G: luma, B: luma}); d > 1.5 {
		t.Errorf("off by %.2f levels", d)
	}
}

func TestThumbnailServesOnlyWhatItCan(t *testing.T) {
	tiled := testenv.Read(t, "testdata/other/tiled.heic")
	// With its tiles in reverse, the picture is not the thumbnail's.
	edited := bytes.Clone(tiled)
	ids := edited[bytes.Index(edited, []byte("dimg"))+8:][:12]
	for i := range 3 {
		ids[2*i+1], ids[11-2*i] = ids[11-2*i], ids[2*i+1]
	}
	for _, c := range []struct {
		data      []byte
		side      int
		thumbnail bool
	}{{tiled, 96, true}, {tiled, 115, true}, {tiled, 116, false}, {edited, 96, false}} {
		f := mustOpen(t, c.data)
		p, err := f.Picture(c.side)
		if err != nil {
			t.Fatal(err)
		}
		full := allFrames(t, f, c.side)[0].Picture
		if d := distance(p, full); (d > 0) != c.thumbnail || distance(FromImage(p.Image(), 6), FromImage(full.Image(), 6)) > 4 {
			t.Errorf("side %d, thumbnail expected: %v; %.2f levels from the frame", c.side, c.thumbnail, d)
		}
	}
	if d := distance(mustLoad(t, tiled, 128), FromImage(scene.Draw(3, 384, 256), 128)); d > 2 {
		t.Errorf("the tiles are off by %.2f levels", d)
	}
}

func TestIPhoneThumbnailIsConfirmed(t *testing.T) {
	f := mustOpen(t, testenv.Read(t, testenv.Data(t, "formats"), "heic", "IMG_2682.heic"))
	if f.source.(*thumbnailed).confirm() == nil {
		t.Error("the whole picture would be decoded")
	}
}

func TestUnderstatedSizeIsRefused(t *testing.T) {
	for name, data := range map[string][]byte{"avif": testenv.Read(t, "testdata/other/wide.avif"), "heic": testenv.Read(t, "../hevc/testdata/coarse.heic")} {
		copy(data[bytes.Index(data, []byte("ispe"))+8:], "\x00\x00\x00\x10\x00\x00\x00\x10")
		if _, err := load(data, 16); err == nil || !strings.Contains(err.Error(), "larger than its header says") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUnderstatedAnimationIsRefused(t *testing.T) {
	set := func(data []byte, box string, at, value int) {
		binary.BigEndian.PutUint32(data[bytes.Index(data, []byte(box))+4+at:], uint32(value))
	}
	three := testenv.Read(t, "testdata/other/three.avif")
	wide := fields(testenv.Read(t, "testdata/other/wide.avif")).child("mdat")

	larger := append(bytes.Clone(three), "\x00\x00\x00\x00free"...)
	set(larger, "stco", 8, len(larger))
	set(larger, "stsz", 12, len(wide))
	larger = append(larger, wide...)

	longer := bytes.Clone(three)
	set(longer, "stts", 8, 0)

	for name, data := range map[string][]byte{"larger": larger, "longer": longer} {
		for _, err := range mustOpen(t, data).Frames(4) {
			if err == nil || !strings.Contains(err.Error(), "larger than its header says") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
