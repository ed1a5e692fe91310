package granular

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/method/methodtest"
)

// plainRefine is one step of Algorithms 2 and 3, on plain lists.
func plainRefine(s space, o *objects, parents [][]uint16, squaredRadius int) (layer [][]uint16) {
	bands := map[int][]uint16{}
	for _, parent := range parents {
		for _, point := range o.gridPoints(parent, s.concepts) {
			var members []uint16
			greys := 0
			for _, i := range parent {
				if o[i].colour.squaredDistance(point) <= squaredRadius {
					members = append(members, i)
					greys += int(o[i].grey)
				}
			}
			band := greys / len(members) * s.bands / greyLevels
			bands[band] = append(bands[band], members...)
		}
	}
	for _, band := range slices.Sorted(maps.Keys(bands)) {
		slices.Sort(bands[band])
		layer = append(layer, slices.Compact(bands[band]))
	}
	return layer
}

func TestLayersMatchThePlainAlgorithm(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for seed, pic := range methodtest.Scenes(CIRCTS, 20) {
		s := space{
			squaredRadii: []int{random.IntN(20000), random.IntN(5000), random.IntN(10)},
			concepts:     1 + random.IntN(8),
			bands:        1 + random.IntN(maxBands),
		}
		o := objectsOf(pic, seed%2 == 0)
		parents := [][]uint16{nil}
		for i := range o {
			parents[0] = append(parents[0], uint16(i))
		}
		for depth, layer := range s.granulate(o) {
			want := plainRefine(s, o, parents, s.squaredRadii[depth])
			if len(layer) == 0 || !slices.EqualFunc(layer, want, slices.Equal) {
				t.Fatalf("scene %d, %+v: layer %d differs", seed, s, depth+1)
			}
			parents = layer
		}
	}
}

func TestGridPointsAreTypicalMembers(t *testing.T) {
	o := &objects{
		{grey: 40, colour: colour{90, 20, 20}},
		{grey: 40, colour: colour{45, 40, 30}},
		{grey: 40, colour: colour{10, 60, 20}},
		{grey: 200, colour: colour{200, 200, 190}},
		{grey: 120, colour: colour{1, 2, 3}}, // no member
	}
	want := []colour{o[1].colour, o[3].colour}
	if got := o.gridPoints([]uint16{0, 1, 2, 3}, 2); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGranuleSurvivesStorage(t *testing.T) {
	// En is at its highest when steps of −255 and 255 alternate.
	want := granule{
		extension: extension{1, 2, 3, 1 << 63}, area: 5, size: lattice * lattice,
		ex: 254.5, en: float32(math.Ceil(255 * math.Sqrt(math.Pi/2))), he: 0.25, colour: colour{1, 2, 3}, layer: 4,
	}
	var got granule
	if got.read((*[storedSize]byte)(want.appendTo(nil))); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
