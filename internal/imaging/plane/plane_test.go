package plane

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(random *rand.Rand, size image.Point) Plane {
	p := New(size)
	for i := range p.Pix {
		p.Pix[i] = float32(random.IntN(511) - 255)
	}
	return p
}

func TestKernelsEqualTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		size := image.Pt(8+random.IntN(70), 6+random.IntN(30))
		p, q := noise(random, size), noise(random, size)
		got, want := New(size), New(size)
		same := func(name string) {
			t.Helper()
			if !slices.Equal(got.Pix, want.Pix) {
				t.Fatalf("%s differs at size %v", name, size)
			}
		}
		Mix(got.Row(0), p.Pix, q.Pix[:5], size.X)
		mixPlain(want.Row(0), p.Pix, q.Pix[:5], size.X)
		same("mix")
		transpose(got.Pix, p.Pix, size.X, size.Y)
		transposePlain(want.Pix, p.Pix, size.X, size.Y)
		same("transpose")
		subtract(got.Pix, p.Pix, q.Pix)
		subtractPlain(want.Pix, p.Pix, q.Pix)
		same("subtract")
		bytes := make([]uint8, len(p.Pix))
		for i, v := range p.Pix {
			bytes[i] = uint8(int(v))
		}
		Widen(got.Pix, bytes)
		widenPlain(want.Pix, bytes)
		same("widen")

		if got, want := summarise(p.Pix, 8, 5, size.X), summarisePlain(p.Pix, 8, 5, size.X); got != want {
			t.Fatalf("summarise gave %v, want %v", got, want)
		}
		marks, wantMarks := make([]uint8, size.X/4), make([]uint8, size.X/4)
		offsets := []int{-size.X, -1, 1, size.X}
		MarkExtrema(marks, p.Pix, size.X, offsets, 100)
		markExtremaPlain(wantMarks, p.Pix, size.X, offsets, 100)
		if !slices.Equal(marks, wantMarks) {
			t.Fatalf("MarkExtrema gave %v, want %v", marks, wantMarks)
		}
	}
}

func TestAPartIsThatOfTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, kernel := range []Kernel{Area, Box, Bilinear, Bicubic, Mitchell, Hamming, Lanczos, Nearest, NearestCorner, AliasedBilinear, AliasedBicubic} {
		for range 20 {
			from, to := image.Pt(1+random.IntN(90), 1+random.IntN(90)), image.Pt(9+random.IntN(60), 9+random.IntN(60))
			pix := make([]uint8, from.X*from.Y)
			for i := range pix {
				pix[i] = uint8(64 + random.IntN(128))
			}
			whole := FromBytes(pix, from.X, image.Rectangle{Max: from}).Scaled(to, kernel)
			part := image.Rect(random.IntN(8), random.IntN(8), to.X, to.Y)
			got := New(part.Size())
			kernel.Scaler(from, to).PartInto(got.Pix, pix, part)
			for i, v := range got.Pix {
				if want := whole.Row(part.Min.Y + i/got.Width)[part.Min.X+i%got.Width]; !(Abs(v-want) < 0.01) {
					t.Fatalf("%v to %v: sample %d of %v is %v, want %v", from, to, i, part, v, want)
				}
			}
		}
	}
}

func TestFitRecoversAProjection(t *testing.T) {
	want := Projection{0.9, 0.1, 0.03, -0.05, 1.1, 0.02, 0.08, -0.04, 1}
	got := Identity
	for range 5 {
		var fit Fit
		for i := range 9 {
			p := PlaceOf(i%3, i/3, image.Pt(3, 3))
			from, to := got.At(p), want.At(p)
			fit.Add(from, [3]float64{1, 0, 1}, Place{to.X - from.X, to.Y - from.Y})
		}
		got = fit.Solve(0).After(got)
	}
	if gap := math.Max(got.Gap(want), got.Inverse().After(want).Gap(Identity)); !(gap < 1e-4) {
		t.Errorf("the fit is %v off", gap)
	}
}
