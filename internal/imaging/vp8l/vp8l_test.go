package vp8l

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/webp"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

// chunk returns a file from the body of a chunk on, or nothing.
func chunk(file []byte, name string) []byte {
	_, rest, _ := bytes.Cut(file, []byte(name))
	return rest[min(4, len(rest)):]
}

func TestImagesAreExact(t *testing.T) {
	for _, path := range testenv.Paths(t, "testdata", "*.webp") {
		file := testenv.Read(t, path)
		reference, err := webp.Decode(bytes.NewReader(file))
		switch want := reference.(type) {
		case *image.NRGBA:
			if got, err := Decode(chunk(file, "VP8L")); err != nil || got.Rect != want.Rect || !bytes.Equal(got.Pix, want.Pix) {
				t.Errorf("%s differs: %v", path, err)
			}
		case *image.NYCbCrA:
			if got, err := DecodeAlpha(chunk(file, "ALPH"), want.Rect.Max); err != nil || !bytes.Equal(got, want.A) {
				t.Errorf("%s differs: %v", path, err)
			}
		default:
			t.Errorf("%s: %T, %v", path, reference, err)
		}
	}
}

func TestAlphaFilters(t *testing.T) {
	stored := []byte{10, 5, 250, 1, 2, 3}
	for filter, want := range [][]byte{stored, {10, 15, 9, 11, 13, 16}, {10, 15, 9, 11, 17, 12}, {10, 15, 9, 11, 18, 15}} {
		if got, _ := DecodeAlpha(append([]byte{byte(filter << 2)}, stored...), image.Pt(3, 2)); !bytes.Equal(got, want) {
			t.Errorf("filter %d: got %v, want %v", filter, got, want)
		}
	}
}

func TestKernelsHaveTheirTwinsResults(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pixels := func(n int) (p []pixel) {
		for range n {
			p = append(p, random.Uint32())
		}
		return p
	}
	for width := 1; width < 150; width++ {
		above, tiles, bits := pixels(width+1), pixels(width), uint(2+width%2)
		for name, twins := range map[string][2]func([]pixel){
			"toRGBA":   {toRGBA, toRGBAPlain},
			"addGreen": {addGreen, addGreenPlain},
			"uncross":  {func(p []pixel) { uncross(p, tiles, bits) }, func(p []pixel) { uncrossPlain(p, tiles, bits, 0) }},
			"predict":  {func(p []pixel) { predictRow(p, above, tiles, bits) }, func(p []pixel) { predictRowPlain(p, above, tiles, bits) }},
		} {
			got := pixels(width)
			want := slices.Clone(got)
			twins[0](got)
			twins[1](want)
			if !slices.Equal(got, want) {
				t.Errorf("%s of %d pixels", name, width)
			}
		}
	}
}

func TestCutDataIsAnError(t *testing.T) {
	data := chunk(testenv.Read(t, "testdata", "thorough.webp"), "VP8L")
	for cut := 0; cut < len(data)-2; cut += 37 {
		if _, err := Decode(data[:cut]); err == nil {
			t.Errorf("cut to %d of %d bytes: no error", cut, len(data))
		}
	}
}

func TestDamageCausesNoPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range testenv.Paths(t, "testdata", "*.webp") {
		sound := chunk(testenv.Read(t, path), "VP8L")
		for i := 0; i < 100 && len(sound) > 0; i++ {
			data := bytes.Clone(sound)
			data[headerLength+random.IntN(min(len(data)-headerLength, 8<<(i%9)))] ^= 1 << random.IntN(8)
			_, _ = Decode(data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, path := range testenv.Paths(f, "testdata", "*.webp") {
		f.Add(chunk(testenv.Read(f, path), "VP8L"))
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		if size, _ := Size(data); size.X*size.Y < 1<<16 {
			_, _ = Decode(data)
		}
	})
}
