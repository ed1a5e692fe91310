package jpegscale

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func segment(marker byte, body ...byte) []byte {
	return append([]byte{0xff, marker, byte((len(body) + 2) >> 8), byte(len(body) + 2)}, body...)
}

// flat is a mid-grey progressive file with the given number of AC scans, each of
// which ends 2^14 blocks with every 15 bits.
func flat(size image.Point, acScans int) []byte {
	oneCode := func(table, meaning byte) []byte {
		return segment(markerDHT, slices.Concat([]byte{table, 1}, make([]byte, 15), []byte{meaning})...)
	}
	blocks := area(ceilDiv(size, blockSize))
	ac := append(segment(markerSOS, 1, 1, 0, 1, 63, 0), make([]byte, (blocks>>14+1)*15/8+1)...)
	return slices.Concat([]byte{0xff, markerSOI},
		segment(markerDQT, append([]byte{0}, bytes.Repeat([]byte{1}, 64)...)...),
		segment(markerSOF2, 8, byte(size.Y>>8), byte(size.Y), byte(size.X>>8), byte(size.X), 1, 1, 0x11, 0),
		oneCode(0x00, 0), oneCode(0x10, 0xe0),
		segment(markerSOS, 1, 1, 0, 0, 0, 0), make([]byte, blocks/8+1),
		bytes.Repeat(ac, acScans), []byte{0xff, markerEOI})
}

func TestTwoHundredMegapixelsTakeLittleMemory(t *testing.T) {
	size := image.Pt(16320, 12240)
	f, err := Parse(flat(size, 9))
	if err != nil {
		t.Fatal(err)
	}
	for part, limit := range map[image.Rectangle]int64{{Max: size}: 12 << 20, image.Rect(8000, 6000, 8300, 6200): 30 << 20} {
		plan := f.Plan(part, 192)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		img, err := f.Decode(plan)
		runtime.ReadMemStats(&after)
		if err != nil {
			t.Fatal(err)
		}
		if used := int64(after.TotalAlloc - before.TotalAlloc); used > f.Memory(plan) || f.Memory(plan) > limit {
			t.Errorf("%v: used %d bytes, estimated %d, want at most %d", part, used, f.Memory(plan), limit)
		}
		if p := img.Planes[0]; p.Pix[(p.Size.Y-1)*p.Stride+p.Size.X-1] != 128 {
			t.Errorf("%v: the last sample is not mid-grey", part)
		}
	}
}

func TestScansAreLimited(t *testing.T) {
	if _, _, err := decode(flat(image.Pt(64, 64), maxScans-1), 1); err != nil {
		t.Error(err)
	}
	if _, err := Parse(flat(image.Pt(64, 64), 5000)); !errors.Is(err, errTooManyScans) {
		t.Errorf("5000 scans: %v", err)
	}
}

func TestTinyFileCannotClaimHugeSize(t *testing.T) {
	data := scene.JPEG(1, 16, 16)
	copy(data[bytes.Index(data, []byte{0xff, markerSOF0})+5:], []byte{0x40, 0, 0x40, 0})
	if _, err := Parse(data); !errors.Is(err, ErrTruncated) {
		t.Errorf("got %v", err)
	}
}

func TestEveryCutIsRefusedOrMarked(t *testing.T) {
	for name, data := range fixtures(t) {
		for cut := range len(data) {
			if cut%5 != 0 && cut < len(data)-20 {
				continue
			}
			f, _, err := decode(data[:cut], 1<<(cut%4))
			switch {
			case err == nil && (!f.Unfinished || cut < len(data)/2):
				t.Fatalf("%s cut to %d of %d bytes was decoded (unfinished: %v)", name, cut, len(data), f.Unfinished)
			case err != nil && (!errors.Is(err, ErrTruncated) || cut >= len(data)-5):
				t.Fatalf("%s cut to %d of %d bytes: %v", name, cut, len(data), err)
			}
		}
	}
}

func TestOverwrittenDataIsReported(t *testing.T) {
	for name, data := range fixtures(t) {
		f, _ := Parse(data)
		first := f.scans[0].data
		copy(first[len(first)/2:], bytes.Repeat([]byte{0xff, 0}, 8)) // no code is all ones
		for _, shrink := range []int{1, 16} {
			if _, _, err := decode(data, shrink); err == nil {
				t.Errorf("%s at 1/%d: no error", name, shrink)
			}
		}
	}
}

func TestUnneededScansAreNotRead(t *testing.T) {
	data := fixtures(t)["testdata/progressive.jpg"]
	f, want, _ := decode(data, 16)
	for _, s := range f.scans {
		if s.first > 0 {
			copy(s.data, bytes.Repeat([]byte{0xfe}, len(s.data)))
		}
	}
	if _, got, err := decode(data, 16); err != nil || !equal(got, want) {
		t.Errorf("the AC scans changed the result (%v)", err)
	}
}

func equal(a, b *Image) bool {
	return slices.EqualFunc(a.Planes, b.Planes, func(p, q Plane) bool {
		for y := range p.Size.Y {
			if p.Size != q.Size || !bytes.Equal(p.Pix[y*p.Stride:][:p.Size.X], q.Pix[y*q.Stride:][:q.Size.X]) {
				return false
			}
		}
		return true
	})
}

func TestHarmlessFlawsAreIgnored(t *testing.T) {
	data := scene.JPEG(3, 99, 67)
	_, want, _ := decode(data, 2)
	tables, scan, end := bytes.Index(data, []byte{0xff, markerDHT}), bytes.Index(data, []byte{0xff, markerSOS}), len(data)-2
	for name, flawed := range map[string][]byte{
		"no end marker":      data[:end],
		"trailing video":     slices.Concat(data, []byte("\xff\xc3ftypmp42")),
		"stray bytes":        slices.Concat(data[:scan], []byte{1, 2, 0xff, 0xff}, data[scan:]),
		"bytes after a scan": slices.Concat(data[:end], []byte{1, 2, 3, 0xff, markerRST0}, data[end:]),
		"no Huffman tables":  slices.Concat(data[:tables], data[scan:]),
	} {
		if _, got, err := decode(flawed, 2); err != nil || !equal(got, want) {
			t.Errorf("%s: another picture (%v)", name, err)
		}
	}
}

func TestOtherKindsAreNamed(t *testing.T) {
	for marker, want := range map[byte]string{markerSOF3: "lossless", markerSOF5: "hierarchical", markerSOF9: "arithmetic", markerSOF55: "JPEG-LS"} {
		_, err := Parse(bytes.Replace(scene.JPEG(1, 8, 8), []byte{0xff, markerSOF0}, []byte{0xff, marker}, 1))
		if _, ok := errors.AsType[UnsupportedError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("marker %x: %v", marker, err)
		}
	}
}

// FuzzDecode also holds the two ways through a baseline block to one verdict, and
// checks that nothing of an earlier file shows in a result.
func FuzzDecode(f *testing.F) {
	for _, data := range fixtures(f) {
		f.Add(data)
	}
	f.Add(flat(image.Pt(40, 24), 2))
	other := scene.JPEG(9, 130, 90)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil || area(file.Size) > 1<<20 {
			return
		}
		_, _, skipping := decode(data, 1<<17)
		for _, shrink := range []int{1, 4} {
			_, first, err := decode(data, shrink)
			if !file.progressive && (err == nil) != (skipping == nil) {
				t.Fatalf("reading: %v; skipping: %v", err, skipping)
			}
			if err != nil {
				continue
			}
			_, between, _ := decode(other, 1)
			between.Release()
			if _, again, err := decode(data, shrink); err != nil || !equal(first, again) {
				t.Fatalf("a second decoding differs (%v)", err)
			}
		}
		corner := image.Rectangle{file.Size.Div(2), file.Size}
		if _, err := file.Decode(file.Plan(corner, 20)); !file.progressive && (err == nil) != (skipping == nil) {
			t.Fatalf("a part: %v; the whole: %v", err, skipping)
		}
	})
}

// An interrupted download or a lost disk block leaves zeros, which are valid codes.
func TestZeroedDataIsReported(t *testing.T) {
	random, noise := rand.New(rand.NewPCG(5, 6)), image.NewGray(image.Rect(0, 0, 160, 160))
	for i := range noise.Pix {
		noise.Pix[i] = uint8(random.Uint32())
	}
	for _, quality := range []int{30, 75, 98} {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, noise, &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		for from := 1000; from < file.Len()-1500; from += 301 {
			for _, to := range []int{from + 1024, file.Len()} {
				data := bytes.Clone(file.Bytes())
				clear(data[from:to])
				if _, _, err := decode(data, 8); err == nil {
					t.Fatalf("quality %d, zeros from %d to %d: no error", quality, from, to)
				}
			}
		}
	}
}
