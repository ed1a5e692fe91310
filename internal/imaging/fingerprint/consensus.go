package fingerprint

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	vectorBytes = 64 // a descriptor, padded for the kernels

	// leastDot is that of two descriptors with a cosine of 0.55.
	leastDot = terms * termScale * termScale * 55 / 100

	// seeds is how many of the best pairs are tried as the start of a placement.
	seeds = 12
)

// A pair is a keypoint of each of two pictures, whose patches look alike.
type pair struct {
	a, b     *keypoint
	mirrored bool
	dot      int32
}

// A guess takes the first picture's keypoints to the second's.
type guess struct {
	placement plane.Projection
	inliers   int
}

// guessPlacements returns the placements on which most keypoints agree. There may be
// a few, as when two pictures share both a photo and a logo.
func guessPlacements(a, b *Fingerprint) (guesses []guess) {
	const most = 3
	pairs := pairUp(a.keypoints, b.keypoints)
	for len(guesses) < most {
		var best guess
		var agreeing []pair
		for _, seed := range pairs[:min(len(pairs), seeds)] {
			if slices.Contains(agreeing, seed) {
				continue
			}
			if placement, inliers := grow(seed, pairs); len(inliers) > len(agreeing) {
				best, agreeing = guess{placement, len(inliers)}, inliers
			}
		}
		if best.inliers < fewestInliers {
			break
		}
		guesses = append(guesses, best)
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return slices.Contains(agreeing, p) })
	}
	return guesses
}

// pairUp returns the keypoints that are each other's nearest, as they are or mirrored, the most alike first.
func pairUp(a, b []keypoint) (pairs []pair) {
	if min(len(a), len(b)) < fewestInliers {
		return nil
	}
	vectorsA, vectorsB := make([]byte, len(a)*vectorBytes), make([]byte, 2*len(b)*vectorBytes)
	put := func(vectors []byte, row int, d descriptor) {
		for i, v := range d {
			vectors[row*vectorBytes+i] = byte(v)
		}
	}
	for i := range a {
		put(vectorsA, i, a[i].descriptor)
	}
	for j := range b {
		put(vectorsB, 2*j, b[j].descriptor)
		put(vectorsB, 2*j+1, b[j].descriptor.mirrored())
	}
	dots := make([]int32, len(a)*2*len(b))
	vector.Cross(vectorsA, vectorsB, vectorBytes, dots)

	for i := range a {
		row := dots[i*2*len(b):][:2*len(b)]
		nearest, dot := -1, int32(leastDot)
		for j, d := range row {
			if d > dot {
				nearest, dot = j, d
			}
		}
		if nearest >= 0 {
			pairs = append(pairs, pair{a: &a[i], b: &b[nearest/2], mirrored: nearest%2 == 1, dot: dot})
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.dot, p.dot) })
	taken := map[*keypoint]bool{}
	return slices.DeleteFunc(pairs, func(p pair) bool {
		again := taken[p.b]
		taken[p.b] = true
		return again
	})
}

// pose returns the turn and the zoom from one patch of a pair to the other.
func (p pair) pose() (turn, zoom float64) {
	turn = float64(p.b.angle - p.a.angle)
	if p.mirrored {
		turn = float64(p.b.angle + p.a.angle)
	}
	return turn, float64(p.b.scale / p.a.scale)
}

func (k *keypoint) place() plane.Place { return plane.Place{X: float64(k.x), Y: float64(k.y)} }

// grow starts from the similarity that one pair implies, and fits it again to the
// pairs that agree, each time asking more of them.
func grow(seed pair, pairs []pair) (placement plane.Projection, inliers []pair) {
	const (
		turnSlack = 0.6 // radians
		zoomSlack = 1.5
	)
	turn, zoom := seed.pose()
	var alike []pair
	for _, p := range pairs {
		t, z := p.pose()
		if p.mirrored == seed.mirrored && z < zoom*zoomSlack && z > zoom/zoomSlack && math.Cos(t-turn) > math.Cos(turnSlack) {
			alike = append(alike, p)
		}
	}

	sin, cos := math.Sincos(turn)
	placement = plane.Projection{zoom * cos, -zoom * sin, 0, zoom * sin, zoom * cos, 0, 0, 0, 1}
	if seed.mirrored {
		placement[1], placement[4] = -placement[1], -placement[4]
	}
	moved := placement.At(seed.a.place())
	placement[2], placement[5] = float64(seed.b.x)-moved.X, float64(seed.b.y)-moved.Y

	// drift is the error that is allowed for each unit of distance from the seed.
	for _, drift := range [...]float64{0.35, 0.12, 0.04, 0.015, 0.005} {
		inliers = inliers[:0]
		var fit plane.Fit
		for _, p := range alike {
			from, to := placement.At(p.a.place()), p.b.place()
			pull := plane.Place{X: to.X - from.X, Y: to.Y - from.Y}
			allowed := 0.003 + 0.8*float64(p.b.scale) + drift*math.Hypot(to.X-float64(seed.b.x), to.Y-float64(seed.b.y))
			if miss := math.Hypot(pull.X, pull.Y) / allowed; miss < 1 {
				weight := (1 - miss*miss) / (allowed * (0.003 + float64(p.b.scale)))
				fit.Add(from, [3]float64{weight, 0, weight}, plane.Place{X: weight * pull.X, Y: weight * pull.Y})
				inliers = append(inliers, p)
			}
		}
		if len(inliers) < fewestInliers {
			return placement, nil
		}
		perspectiveDamping := 1.0
		if len(inliers) >= 8 && drift < 0.2 {
			perspectiveDamping = 1e-5
		}
		placement = fit.Solve(perspectiveDamping).After(placement)
	}
	return placement, inliers
}
