package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

// claiming is a one-pixel PNG whose header gives another size.
func claiming(t *testing.T, w, h uint32) []byte {
	data := encode(t, "png", image.NewGray(image.Rect(0, 0, 1, 1)))
	binary.BigEndian.PutUint32(data[16:], w)
	binary.BigEndian.PutUint32(data[20:], h)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	return data
}

func TestLimitsAreCheckedOnOpening(t *testing.T) {
	hugeAVIF := samples(t)["hole.avif"]
	copy(hugeAVIF[bytes.Index(hugeAVIF, []byte("ispe"))+8:], "\x00\x00\x40\x00\x00\x00\x40\x00")
	for want, data := range map[string][]byte{
		"the limit is 256 MiB":                            make([]byte, MaxBytes+1),
		"20000×20000 pixels; the limit is 300 megapixels": claiming(t, 20000, 20000),
		"65535×65535 pixels":                              []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		"truncated PNG":                                   claiming(t, 15000, 15000),
		"the limit is 4096 MiB":                           hugeAVIF,
		"no pixels":                                       []byte("GIF89a\x00\x00\x00\x00\x00\x00\x00"),
	} {
		if _, err := Open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCutFilesGiveAnErrorOrTheWholePicture(t *testing.T) {
	files := samples(t)
	files["runs.bmp"] = testenv.Read(t, testenv.Data(t, "formats"), "bmp", "pal8rle.bmp")
	for name, data := range files {
		whole := mustLoad(t, data, 99)
		for tenths := 1; tenths < 10; tenths++ {
			p, err := load(data[:len(data)*tenths/10], 99)
			if err == nil && distance(p, whole) != 0 && !mustOpen(t, data[:len(data)*tenths/10]).Facts().Damaged {
				t.Errorf("%s cut to %d tenths gave another picture, unmarked", name, tenths)
			}
			if err != nil && !strings.HasPrefix(err.Error(), "truncated") && !strings.HasPrefix(err.Error(), "damaged") {
				t.Errorf("%s cut to %d tenths: %v", name, tenths, err)
			}
		}
	}
}

func TestBlankedHEIFDataIsAnError(t *testing.T) {
	for name, data := range readAll(t, "testdata/*.[ah][ve]i[fc]") {
		clear(fields(data).child("mdat"))
		if _, err := load(data, 16); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestDecoderPanicIsAnError(t *testing.T) {
	f := &File{Format: "png", Width: 1, Height: 1, header: wholeHeader(image.Pt(1, 1), orientation{}, 0, func() (image.Image, error) { panic("boom") })}
	if _, err := f.Picture(8); err == nil || err.Error() != "damaged PNG file: the decoder failed: boom" {
		t.Errorf("got %v", err)
	}
}

// peakHeap is how far the heap grows during work, with garbage collected as promptly
// as under a memory limit.
func peakHeap(work func()) int64 {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	heap := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	runtime.GC() // empties the pools
	start, done, peak := heap(), make(chan struct{}), int64(0)
	go func() {
		defer close(done)
		work()
		runtime.GC()
	}()
	for {
		select {
		case <-done:
			return max(peak, heap()-start)
		case <-time.After(200 * time.Microsecond):
			peak = max(peak, heap()-start)
		}
	}
}

func TestMemoryIsAnUpperEstimate(t *testing.T) {
	img, formats := scene.Draw(1, 1500, 1000), testenv.Data(t, "formats")
	files := map[string][]byte{
		"jpeg":        encode(t, "jpeg", img),
		"gif":         encode(t, "gif", image.NewPaletted(img.Rect, color.Palette{color.Black})),
		"bmp":         encode(t, "bmp", img),
		"png":         encode(t, "png", image.NewNRGBA(img.Rect)),
		"16-bit png":  encode(t, "png", image.NewNRGBA64(img.Rect)),
		"tiff":        encode(t, "tiff", image.NewNRGBA(img.Rect)),
		"16-bit tiff": encode(t, "tiff", image.NewRGBA64(img.Rect)),
	}
	for _, pattern := range []string{"jpeg/*prog*", "jpeg/cymk.jpg", "webp/*", "avif/8bit*", "heic/*"} {
		for name, data := range readAll(t, formats, pattern) {
			files[name] = data
		}
	}
	for name, data := range files {
		f, err := Open(data)
		if err != nil {
			t.Fatal(err)
		}
		used := peakHeap(func() {
			for _, side := range []int{192, 384} {
				if _, err := f.Picture(side); err != nil {
					t.Error(err)
				}
			}
		})
		if estimate := f.CropMemory(everything, 384); used > estimate {
			t.Errorf("%s: used %d bytes, estimated %d", name, used, estimate)
		}
		f.Close()
	}
}

// FuzzOpen is after our own parsers: a runtime error in them is a fault, though
// Open would turn it into an error.
func FuzzOpen(f *testing.F) {
	for _, files := range []map[string][]byte{samples(f), readAll(f, "testdata/other/*"), {"described": described()}} {
		for _, data := range files {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		format, read, err := recognise(data)
		if err != nil {
			return
		}
		h, err := read(data)
		if err != nil || h.checkLimits() != nil {
			return
		}
		(&File{header: h, data: data}).Facts()
		whole := image.Rectangle{Max: h.stored}
		if format == "avif" || h.memory(whole, 24) > 80<<20 {
			return
		}
		if r, err := h.source.raster(whole, 24); err == nil {
			if p := r.picture(whole, fit(h.stored, 24)); max(p.Width, p.Height) != 24 {
				t.Fatalf("got %d×%d", p.Width, p.Height)
			}
		}
	})
}
