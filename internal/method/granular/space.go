package granular

import (
	"cmp"
	"math"
	"slices"
)

// space says how a picture is cut into layers of tolerance granules.
type space struct {
	// squaredRadii holds each layer's tolerance, as a squaredDistance.
	squaredRadii []int

	concepts int // K, the grid points of one granule
	bands    int // granules merge when their mean greys share one of this many bands
}

// granulate builds the layers from the top down (Algorithms 2 and 3). A layer
// lists the members of its granules, from the dark band to the light.
func (s space) granulate(o *objects) [][][]uint16 {
	everything := make([]uint16, len(o))
	for i := range everything {
		everything[i] = uint16(i)
	}
	layers := make([][][]uint16, len(s.squaredRadii))
	parents := [][]uint16{everything}
	for depth, squaredRadius := range s.squaredRadii {
		layers[depth] = s.refine(o, parents, squaredRadius)
		parents = layers[depth]
	}
	return layers
}

// refine makes the layer below parents: a granule around each of their grid
// points, merged with the others of its band.
func (s space) refine(o *objects, parents [][]uint16, squaredRadius int) (layer [][]uint16) {
	merged := make([]objectSet, s.bands)
	for _, parent := range parents {
		for _, point := range o.gridPoints(parent, s.concepts) {
			set, meanGrey := o.tolerant(parent, point, squaredRadius)
			band := &merged[meanGrey*s.bands/greyLevels]
			for i, word := range set {
				band[i] |= word
			}
		}
	}
	for i := range merged {
		if members := merged[i].members(); len(members) > 0 {
			layer = append(layer, members)
		}
	}
	return layer
}

// gridPoints is Algorithm 1. For each of at most count concepts in the members'
// histogram it picks a member: of those whose grey is nearest to Ex, the one
// nearest to their mean colour.
func (o *objects) gridPoints(members []uint16, count int) []colour {
	histogram := o.histogram(members)
	points := make([]colour, 0, count)
	candidates := make([]uint16, 0, lattice*lattice)
	for _, c := range coarsen(transform(histogram[:]), count) {
		grey := nearestPresent(histogram[:], c.ex)
		candidates = candidates[:0]
		for _, i := range members {
			if o[i].grey == grey {
				candidates = append(candidates, i)
			}
		}
		mean := o.meanColour(candidates)
		typical := slices.MinFunc(candidates, func(i, j uint16) int {
			return cmp.Compare(o[i].colour.squaredDistance(mean), o[j].colour.squaredDistance(mean))
		})
		points = append(points, o[typical].colour)
	}
	return points
}

func nearestPresent(histogram []int, target float64) (nearest uint8) {
	least := math.Inf(1)
	for grey, count := range histogram {
		if count == 0 {
			continue
		}
		if gap := math.Abs(float64(grey) - target); gap < least {
			nearest, least = uint8(grey), gap
		}
	}
	return nearest
}

// tolerant returns the members within the radius of point, which is one of them.
func (o *objects) tolerant(members []uint16, point colour, squaredRadius int) (set objectSet, meanGrey int) {
	var size, greys int
	for _, i := range members {
		// 1 within the radius, else 0. A branch here would be a coin toss.
		within := int(uint64(o[i].colour.squaredDistance(point)-squaredRadius-1) >> 63)
		set[i/64] |= uint64(within) << (i % 64)
		size += within
		greys += within * int(o[i].grey)
	}
	return set, greys / size
}
