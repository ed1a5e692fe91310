package fusion

import (
	"bytes"
	"image"
	"math/rand/v2"
	"reflect"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func checkTwins[T any](t *testing.T, what string, run func() T) {
	t.Helper()
	if !cpu.X86.HasAVX2 {
		t.Skip("this processor has no AVX2")
	}
	defer func() { useAVX2 = true }()
	fast := run()
	useAVX2 = false
	if !reflect.DeepEqual(fast, run()) {
		t.Errorf("%s: the assembly and its twin disagree", what)
	}
}

func TestSurveyKernelsMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 60 {
		size := image.Pt(1+random.IntN(side), 1+random.IntN(side))
		pic := &picture.Picture{Width: size.X, Height: size.Y}
		for _, channel := range []*[]uint8{&pic.R, &pic.G, &pic.B} {
			for range size.X * size.Y {
				value := random.IntN(256)
				if trial%2 == 0 {
					value = value & 1 * 255 // the steepest gradients
				}
				*channel = append(*channel, uint8(value))
			}
		}
		checkTwins(t, size.String(), func() *cellMap { return cellMapOf(pic) })
	}
}

func TestWordKernelsMatchTheirTwins(t *testing.T) {
	const count = 300
	random := rand.New(rand.NewPCG(3, 4))
	numbers := func(n int, limit int32) []int32 {
		values := make([]int32, n)
		for i := range values {
			values[i] = random.Int32N(2*limit+1) - limit
		}
		return values
	}
	// Halves, so that many results lie midway between two bytes.
	gains, centre := converted[float32](numbers(count, 3)), [pointSize]float32(converted[float32](numbers(pointSize, 60)))
	scale(gains, 0.5)
	dots, points := numbers(count*pointSize, 200), make([]byte, count*pointSize)
	checkTwins(t, "narrow", func() []byte {
		narrow(dots, gains, &centre, points)
		return bytes.Clone(points)
	})

	c := newCodebook(kinds[colourPart])
	c.words = points[:len(c.words)]
	dots, weights := numbers(count*c.kind.words, pointSize*127*127), numbers(count, 255)
	checkTwins(t, "tally", func() []tally {
		tallies := make([]tally, c.kind.words)
		addToTallies(dots, c.keys(), points, weights, tallies)
		return tallies
	})
}

func TestSignatureIsTheSameWithoutAssembly(t *testing.T) {
	m, pic := scenes(t).method, picture.FromImage(scene.Draw(999, 300, 170), side)
	checkTwins(t, "signature", func() []byte { return m.sign(pic) })
}
