package vp8

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/webp"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

const frameAt = 20 // in a WebP file that holds nothing else

func TestFramesAreExact(t *testing.T) {
	for _, path := range testenv.Paths(t, "testdata", "*.webp") {
		file := testenv.Read(t, path)
		want, errWant := webp.Decode(bytes.NewReader(file))
		got, err := Decode(file[frameAt:])
		if err != nil || errWant != nil {
			t.Fatal(path, err, errWant)
		}
		if !equal(got, want.(*image.YCbCr)) {
			t.Errorf("%s differs", path)
		}
	}
}

func equal(a, b *image.YCbCr) bool {
	for y := range a.Rect.Dy() {
		for x := range a.Rect.Dx() {
			if a.YCbCrAt(x, y) != b.YCbCrAt(x, y) {
				return false
			}
		}
	}
	return a.Rect == b.Rect
}

func TestCutDataIsAnError(t *testing.T) {
	frame := testenv.Read(t, "testdata", "usual.webp")[frameAt:]
	for cut := 0; cut < len(frame)-4; cut += 7 {
		if _, err := Decode(frame[:cut]); err == nil {
			t.Errorf("cut to %d of %d bytes: no error", cut, len(frame))
		}
	}
}

// eachDamaged passes on frames with a bit flipped, and enough bytes added that most still decode.
func eachDamaged(t *testing.T, visit func(frame []byte)) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range testenv.Paths(t, "testdata", "*.webp") {
		sound := testenv.Read(t, path)[frameAt:]
		for i := range 60 {
			frame := bytes.Repeat(sound, 8)
			frame[startLength+random.IntN(min(len(sound), 8<<(i%8)))] ^= 1 << random.IntN(8)
			visit(frame)
		}
	}
}

func TestDamageCausesNoPanic(t *testing.T) {
	eachDamaged(t, func(frame []byte) { _, _ = Decode(frame) })
}

func FuzzDecode(f *testing.F) {
	for _, path := range testenv.Paths(f, "testdata", "*.webp") {
		f.Add(testenv.Read(f, path)[frameAt:])
	}
	f.Fuzz(func(_ *testing.T, frame []byte) {
		if size, _ := Size(frame); size.X*size.Y < 1<<16 {
			_, _ = Decode(frame)
		}
	})
}
