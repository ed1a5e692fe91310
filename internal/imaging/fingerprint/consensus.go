package fingerprint

import (
	"cmp"
	"math"
	"slices"
	"sync"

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

	turn, zoom float32 // from the first patch to the second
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
	pairs := pairUp(a, b)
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
func pairUp(a, b *Fingerprint) []pair {
	if min(len(a.keypoints), len(b.keypoints)) < fewestInliers {
		return nil
	}
	rows := a.appendVectors(nil, 0)
	columns := b.bothWays()
	count := len(columns) / vectorBytes
	room := dotRooms.Get().(*[]int32)
	defer dotRooms.Put(room)
	*room = slices.Grow((*room)[:0], len(a.keypoints)*count)[:len(a.keypoints)*count]
	vector.Cross(rows, columns, vectorBytes, *room)

	best := make([]pair, len(b.keypoints)) // for each of b's
	for i := range a.keypoints {
		nearest, dot := greatestAbove((*room)[i*count:][:count], leastDot)
		if j := nearest % len(b.keypoints); nearest >= 0 && dot > best[j].dot {
			best[j] = newPair(&a.keypoints[i], &b.keypoints[j], nearest != j, dot)
		}
	}
	pairs := slices.DeleteFunc(best, func(p pair) bool { return p.a == nil })
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.dot, p.dot) })
	return pairs
}

var dotRooms = sync.Pool{New: func() any { return new([]int32) }}

// greatestAbove returns −1 if no value is above the floor.
func greatestAbove(values []int32, floor int32) (at int, greatest int32) {
	at, greatest = -1, floor
	i := 0
	for ; i+4 <= len(values); i += 4 {
		four := (*[4]int32)(values[i:])
		if high := max(four[0], four[1], four[2], four[3]); high > greatest {
			at, greatest = i+slices.Index(four[:], high), high
		}
	}
	for ; i < len(values); i++ {
		if values[i] > greatest {
			at, greatest = i, values[i]
		}
	}
	return at, greatest
}

// appendVectors adds the descriptors in the kernels' form, with some terms negated.
func (f *Fingerprint) appendVectors(vectors []byte, negated uint64) []byte {
	var factors descriptor
	for i := range factors {
		factors[i] = 1 - 2*int8(negated>>i&1)
	}
	vectors = slices.Grow(vectors, len(f.keypoints)*vectorBytes)
	for n := range f.keypoints {
		var padded [vectorBytes]byte
		for i, v := range &f.keypoints[n].descriptor {
			padded[i] = byte(v * factors[i])
		}
		vectors = append(vectors, padded[:]...)
	}
	return vectors
}

// bothWays returns the vectors of the patches, and then those of their mirror images.
func (f *Fingerprint) bothWays() []byte {
	f.vectorsOnce.Do(func() { f.vectors = f.appendVectors(f.appendVectors(nil, 0), sines) })
	return f.vectors
}

func newPair(a, b *keypoint, mirrored bool, dot int32) pair {
	p := pair{a: a, b: b, mirrored: mirrored, dot: dot, turn: b.angle - a.angle, zoom: b.scale / a.scale}
	if mirrored {
		p.turn = b.angle + a.angle
	}
	return p
}

// hasPoseOf reports whether two pairs are mirrored, zoomed and turned about alike.
func (p pair) hasPoseOf(q pair) bool {
	const (
		leastCosine = 0.825 // of 0.6 radians
		zoomSlack   = 1.5
	)
	return p.mirrored == q.mirrored && p.zoom < q.zoom*zoomSlack && q.zoom < p.zoom*zoomSlack &&
		math.Cos(float64(p.turn-q.turn)) > leastCosine
}

func (k *keypoint) place() plane.Place { return plane.Place{X: float64(k.x), Y: float64(k.y)} }

// grow starts from the similarity that one pair implies, and fits it again to the
// pairs that agree, each time asking more of them.
func grow(seed pair, pairs []pair) (placement plane.Projection, inliers []pair) {
	var alike []pair
	for _, p := range pairs {
		if p.hasPoseOf(seed) {
			alike = append(alike, p)
		}
	}
	if len(alike) < fewestInliers {
		return placement, nil
	}

	zoom := float64(seed.zoom)
	sin, cos := math.Sincos(float64(seed.turn))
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
