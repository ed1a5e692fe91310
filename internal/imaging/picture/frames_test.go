package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func allFrames(t testing.TB, f *File, side int) (frames []*Frame) {
	t.Helper()
	for frame, err := range f.Frames(side) {
		if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, frame)
	}
	return frames
}

func TestEveryFrameIsShown(t *testing.T) {
	for name, data := range readAll(t, "testdata/other/three.*") {
		f := mustOpen(t, data)
		frames := allFrames(t, f, 4)
		if len(frames) != 3 || f.Facts().Frames != 3 {
			t.Errorf("%s: %d frames, and %d in its facts", name, len(frames), f.Facts().Frames)
		}
		for i, frame := range frames {
			for x, level := range frame.G {
				if (level < 20) != (x == i) || level >= 20 && level < 235 {
					t.Errorf("%s, frame %d: %v", name, i, frame.G)
				}
			}
			delay := time.Duration(i+1) * 100 * time.Millisecond
			if slices.Contains([]string{"tiff", "jpeg", "heic"}, f.Format) {
				delay = 0
			}
			if frame.Delay != delay || frame.Alpha != nil || frame.Native != image.Pt(32, 16) {
				t.Errorf("%s, frame %d: delay %v, alpha %v, size %v", name, i, frame.Delay, frame.Alpha, frame.Native)
			}
		}
	}
}

func TestFramesAreDisposedOf(t *testing.T) {
	dot := func(x int) *image.Paletted {
		return image.NewPaletted(image.Rect(x, 0, x+1, 1), color.Palette{color.Black})
	}
	var file bytes.Buffer
	err := gif.EncodeAll(&file, &gif.GIF{
		Image:    []*image.Paletted{dot(0), dot(1), dot(0), dot(2)},
		Disposal: []byte{gif.DisposalNone, gif.DisposalPrevious, gif.DisposalBackground, gif.DisposalNone},
		Delay:    make([]int, 4),
		Config:   image.Config{Width: 3, Height: 1},
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []uint8
	for _, frame := range allFrames(t, mustOpen(t, file.Bytes()), 0) {
		got = append(got, frame.Alpha...)
	}
	if want := []uint8{255, 0, 0, 255, 255, 0, 255, 0, 0, 0, 0, 255}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLostFrameIsNeverSilent(t *testing.T) {
	for _, format := range []string{"gif", "png", "webp", "tif", "mpo"} {
		data := testenv.Read(t, "testdata/other/three."+format)
		f := mustOpen(t, data[:len(data)*3/4])
		var last error
		for _, last = range f.Frames(0) {
		}
		if last != nil && !strings.HasPrefix(last.Error(), "frame ") || last == nil && !f.Facts().Damaged {
			t.Errorf("%s: error %v, facts %+v", format, last, f.Facts())
		}
	}
}

func TestStillIsOneUprightFrameWithItsAlpha(t *testing.T) {
	for name, data := range samples(t) {
		f := mustOpen(t, data)
		frames := allFrames(t, f, 1000)
		frame, hole := frames[0], strings.HasPrefix(name, "hole")
		if d := distance(frame.Picture, mustLoad(t, data, 99)); d > 1 || len(frames) != f.Facts().Frames {
			t.Errorf("%s: %d frames, the first %.2f levels from the picture", name, len(frames), d)
		}
		if (frame.Alpha != nil) != hole || hole && (!f.Facts().Transparent || frame.Alpha[30*99+48] > 8 || frame.Alpha[0] < 247) {
			t.Errorf("%s: wrong transparency", name)
		}
	}
}

func TestLargeFrameKeepsItsSize(t *testing.T) {
	f := mustOpen(t, encode(t, "png", image.NewGray(image.Rect(0, 0, 2*maxSide, 4))))
	if got := allFrames(t, f, 0)[0].Width; got != 2*maxSide {
		t.Errorf("width %d", got)
	}
}

func TestReducedJPEGFrameIsAnAreaAverage(t *testing.T) {
	f := mustOpen(t, scene.JPEG(4, 900, 600))
	full := allFrames(t, f, 0)[0].Image()
	for _, side := range []int{27, 100, 211} {
		if d := distance(allFrames(t, f, side)[0].Picture, FromImage(full, side)); d > 0.6 {
			t.Errorf("side %d: off by %.2f levels", side, d)
		}
	}
}
