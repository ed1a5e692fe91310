package sketch

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func photo(seed uint64) *image.RGBA { return scene.Draw(seed, 288, 192) }

func sketchOf(img image.Image) []byte { return Make(picture.FromImage(img, Side)) }

func fill(img *image.RGBA, r image.Rectangle, c color.Color) {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func paper(width, height int, level uint8) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	fill(img, img.Rect, color.Gray{Y: level})
	return img
}

func TestKeysIgnoreOrientation(t *testing.T) {
	for seed := range uint64(10) {
		key := Keys(sketchOf(photo(seed)))
		for _, kind := range []edit.Kind{edit.Mirrored, edit.Rotated} {
			probe := Keys(sketchOf(edit.Apply(photo(seed), kind, seed)))
			if dot := vector.Dot(key, probe); dot < keyLength*keyLength*9/10 {
				t.Errorf("scene %d %s: dot product %d", seed, kind, dot)
			}
		}
	}
}

func TestMarginsArePeeled(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	img, want := paper(Side, 128, 255), image.Rect(30, 9, 180, 100)
	fill(img, want.Inset(-4), color.Black)
	for y := want.Min.Y; y < want.Max.Y; y++ {
		for x := want.Min.X; x < want.Max.X; x++ {
			img.Set(x, y, color.Gray{Y: uint8(random.Uint32())})
		}
	}
	if got, _ := read(sketchOf(img)); got.content != want {
		t.Errorf("content is %v, want %v", got.content, want)
	}
}

func TestEveryShapeHasASketch(t *testing.T) {
	for _, short := range []int{1, 2, 3, 6, 7, 8, 55, Side} {
		for _, img := range []image.Image{scene.Draw(1, Side, short), scene.Draw(1, short, Side), paper(Side, short, 0)} {
			s := sketchOf(img)
			if _, ok := read(s); !ok || len(Keys(s)) != Dimensions {
				t.Errorf("%v: unreadable sketch", img.Bounds())
			}
			Verify(s, s)
		}
	}
}

func TestDamagedSketchesMatchNothing(t *testing.T) {
	good := sketchOf(photo(1))
	noFrame, inverted := slices.Clone(good), slices.Clone(good)
	noFrame[0] = 0
	inverted[2], inverted[4] = inverted[4], inverted[2]
	for i, bad := range [][]byte{nil, good[:len(good)-1], append(slices.Clone(good), 0), noFrame, inverted} {
		if _, ok := Verify(good, bad); ok {
			t.Errorf("case %d matches", i)
		}
		if !slices.Equal(Keys(bad), make([]byte, Dimensions)) {
			t.Errorf("case %d has a key", i)
		}
	}
}

func FuzzVerify(f *testing.F) {
	good := sketchOf(photo(1))
	f.Add([]byte{1, 1, 0, 0, 1, 1}, uint16(0))
	f.Add(slices.Repeat([]byte{0, 255}, size), uint16(headerSize))
	f.Add(make([]byte, size), uint16(size/2))
	f.Fuzz(func(t *testing.T, damage []byte, at uint16) {
		s := slices.Clone(good)
		copy(s[int(at)%size:], damage)
		if slices.Contains(Keys(s), 0x80) {
			t.Error("a key holds −128")
		}
		for _, other := range [][]byte{good, s} {
			if m, _ := Verify(s, other); !(m.Score >= 0 && m.Score <= 1) {
				t.Errorf("score %v", m.Score)
			}
		}
	})
}

func TestMixEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	values := func(n int) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = float32(random.NormFloat64())
		}
		return v
	}
	for n := range 130 {
		weights, stride := values(1+random.IntN(12)), 1+random.IntN(60)
		in, got := values(n+(len(weights)-1)*stride), values(n+1)
		want := slices.Clone(got)
		mix(got[:n], in, weights, stride)
		mixPlain(want[:n], in, weights, stride)
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }) {
			t.Fatalf("%d outputs: got %v, want %v", n, got, want)
		}
	}
}
