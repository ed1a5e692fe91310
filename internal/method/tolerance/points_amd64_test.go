package tolerance

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestKernelsMatchPlainGo(t *testing.T) {
	for _, kernel := range []struct {
		name      string
		available bool
		measure   func(*[tileSize]line, *[tileSize]uint16, []line, []line, int32)
	}{{"AVX2", cpu.X86.HasAVX2, measureAVX2}, {"VNNI", cpu.X86.HasAVX512VNNI, measureVNNI}} {
		t.Run(kernel.name, func(t *testing.T) {
			if !kernel.available {
				t.Skip("the processor lacks it")
			}
			random := rand.New(rand.NewPCG(1, 2))
			for round := range 200 {
				p := newPoints(tileSize+1+round%tileSize, 2+2*(round%27), func(_ int, coordinates []int16) {
					for i := range coordinates {
						coordinates[i] = int16(random.IntN(2 * unit))
					}
				})
				left, right := p.tile(random.IntN(2)), p.tile(random.IntN(2))
				var squares, plainSquares [tileSize]line
				var near, plainNear [tileSize]uint16
				measurePlain(&plainSquares, &plainNear, left, right, 0)
				limit := plainSquares[0][1]
				measurePlain(&plainSquares, &plainNear, left, right, limit)
				kernel.measure(&squares, &near, left, right, limit)
				if squares != plainSquares || near != plainNear {
					t.Fatalf("round %d: got %x, want %x", round, near, plainNear)
				}
			}
		})
	}
}
