package neon

import (
	"math/rand/v2"
	"testing"
)

// The products are tested through package vector.

func TestOverlapFollowsItsDefinition(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for n := 16; n <= 512; n += 16 {
		a, b := make([]uint8, n), make([]uint8, n)
		_, _ = random.Read(a)
		_, _ = random.Read(b)
		var wantLesser, wantGreater uint32
		for i := range a {
			low, high := uint32(min(a[i], b[i])), uint32(max(a[i], b[i]))
			wantLesser += low * low
			wantGreater += high * high
		}
		if lesser, greater := Overlap(a, b); lesser != wantLesser || greater != wantGreater {
			t.Fatalf("%d bytes: got %d and %d, want %d and %d", n, lesser, greater, wantLesser, wantGreater)
		}
	}
}

func TestSquaredDistancesFollowTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for lines := 2; lines < 30; lines++ {
		var tiles [2][][16]int32
		for side := range tiles {
			tiles[side] = make([][16]int32, lines)
			for i := 16; i < 16*lines; i++ {
				low, high := random.Int32N(2048), random.Int32N(2048)
				tiles[side][i/16][i%16] = low | high<<16
				tiles[side][0][i%16] += low*low + high*high
			}
		}
		var want, squares [16][16]int32
		var wantNear, near [16]uint16
		for i := range 16 * 16 {
			for k := 1; k < lines; k++ {
				a, b := tiles[0][k][i/16], tiles[1][k][i%16]
				low, high := a&0xffff-b&0xffff, a>>16-b>>16
				want[i/16][i%16] += low*low + high*high
			}
			if want[i/16][i%16] < want[0][0] {
				wantNear[i/16] |= 1 << (i % 16)
			}
		}
		SquaredDistances(&squares, &near, tiles[0], tiles[1], want[0][0])
		if squares != want || near != wantNear {
			t.Fatalf("%d lines: got %x, want %x", lines, near, wantNear)
		}
	}
}
