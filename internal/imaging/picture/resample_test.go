package picture

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(w, h int, seed uint64) *image.RGBA {
	random := rand.New(rand.NewPCG(seed, 1))
	img := image.NewRGBA(image.Rect(0, 0, w, h))
	for i := range img.Pix {
		img.Pix[i] = uint8(random.Uint32())
		if i%4 == 3 {
			img.Pix[i] = 255
		}
	}
	return img
}

// plainWeights is the share of each of count samples in output i of n.
func plainWeights(i, n, count int) []float64 {
	step := float64(count) / float64(n)
	centre, reach := (float64(i)+0.5)*step, max(step, 1)/2
	from, to := max(0, centre-reach), min(float64(count), centre+reach)
	weights := make([]float64, count)
	for k := range weights {
		weights[k] = max(0, min(to, float64(k+1))-max(from, float64(k))) / (to - from)
	}
	return weights
}

func TestScalingAveragesAreasAndInterpolates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		w, h, side := 1+random.IntN(90), 1+random.IntN(40), 1+random.IntN(50)
		img := noise(w, h, uint64(trial))
		p := FromImage(img, side)
		if max(p.Width, p.Height) != side {
			t.Fatalf("%d×%d to %d gave %d×%d", w, h, side, p.Width, p.Height)
		}
		for i := range p.R {
			across, down := plainWeights(i%p.Width, p.Width, w), plainWeights(i/p.Width, p.Height, h)
			for c, plane := range [][]uint8{p.R, p.G, p.B} {
				want := 0.0
				for y, wy := range down {
					for x := 0; x < w && wy > 0; x++ {
						want += wy * across[x] * float64(img.Pix[img.PixOffset(x, y)+c])
					}
				}
				if math.Abs(float64(plane[i])-want) > 0.6 {
					t.Fatalf("%d×%d to %d: sample %d of channel %d is %d, want %.2f", w, h, side, i, c, plane[i], want)
				}
			}
		}
	}
}

func TestKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 300 {
		count, n := 1+random.IntN(400), 1+random.IntN(60)
		pix := noise(count, 1, uint64(trial)).Pix

		sums, twinSums := make([]int32, count), make([]int32, count)
		for i, weight := range []int32{1<<weightBits - int32(trial), int32(trial)} {
			addRow(sums, pix[i:], weight)
			addRowPlain(twinSums, pix[i:], weight)
		}

		f := newFilter(0, count, n, count, everyPixel)
		line, out, twinOut := make([]int16, count+f.stride), make([]uint8, n), make([]uint8, n)
		twinLine := slices.Clone(line)
		drain(line, sums)
		drainPlain(twinLine, twinSums)
		f.apply(out, line)
		filterRowPlain(twinOut, twinLine, f.first, f.weights, f.taps, f.stride)

		m, twinPix := codedMatrix(trial%11, trial%2 == 0), slices.Clone(pix)
		m.toRGB(pix[:count], pix[count:], pix[2*count:])
		toRGBPlain(&m, twinPix[:count], twinPix[count:], twinPix[2*count:])

		if !slices.Equal(sums, twinSums) || !slices.Equal(line, twinLine) || !slices.Equal(out, twinOut) || !slices.Equal(pix, twinPix) {
			t.Fatalf("trial %d: %d samples to %d", trial, count, n)
		}
	}
}
