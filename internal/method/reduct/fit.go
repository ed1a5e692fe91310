package reduct

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
)

const (
	// trainingPatches is about how many descriptors the codebook is fitted on.
	trainingPatches = 30_000

	// meanPrior is the number of zero vectors that are averaged in with the sample.
	// Centred on their own mean, two pictures would always be opposites.
	meanPrior = 4
)

// example is one picture of the sample.
type example struct {
	*measured
	patches []byte
	label   string
}

func fit(ctx context.Context, sample method.Sample, params method.Params) ([]byte, error) {
	examples, err := collect(ctx, sample)
	if err != nil {
		return nil, err
	}
	var patches []byte
	for _, e := range examples {
		patches = append(patches, e.patches...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	words := kmeans.Seed(patches, descriptorSize, codewords, random)
	if err := words.Fit(ctx, patches, 1); err != nil {
		return nil, err
	}
	book := newCodebook(words.Rows)

	m := model{Words: [codewords * descriptorSize]byte(book.rows)}
	all := make([]*features, len(examples))
	for i, e := range examples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		all[i] = e.features(book)
		for a, value := range all[i] {
			m.Mean[a] += value / float32(len(all)+meanPrior)
		}
	}
	t, err := newTable(ctx, examples, all, &m.Mean, random)
	if err != nil {
		return nil, err
	}
	for _, a := range reduce(t, params.Number("radius"), params.Int("features")) {
		m.Kept[a] = true
	}
	return m.encode()
}

func collect(ctx context.Context, sample method.Sample) ([]example, error) {
	labels := sample.Labels()
	examples, err := method.BySlot(ctx, sample, func(slot int, pic *picture.Picture) example {
		e := example{measured: measure(pic)}
		e.grey.pix = slices.Clone(e.grey.pix)
		descriptors := denseSIFT(orientationCells(e.grey), orientationCells(e.halfGrey))
		order := rand.New(rand.NewPCG(uint64(slot), 0)).Perm(len(descriptors) / descriptorSize)
		for _, i := range order[:min(len(order), trainingPatches/sample.Len()+1)] {
			e.patches = append(e.patches, descriptors[i*descriptorSize:][:descriptorSize]...)
		}
		if labels != nil {
			e.label = labels[slot]
		}
		return e
	})
	return slices.DeleteFunc(examples, func(e example) bool { return e.measured == nil }), err
}

// newTable makes the labelled examples the objects, and their labels the classes. With
// fewer than two labels it takes all n examples, in √(n/2) groups found by k-means.
func newTable(ctx context.Context, examples []example, all []*features, mean *features, random *rand.Rand) (table, error) {
	byLabel := map[string]bool{}
	for _, e := range examples {
		byLabel[e.label] = true
	}
	delete(byLabel, "")
	labels := slices.Sorted(maps.Keys(byLabel))

	t := table{dims: padded(featureCount), attributes: featureCount}
	every := make([]int, featureCount)
	for a := range every {
		every[a] = a
	}
	for i, e := range examples {
		if class, labelled := slices.BinarySearch(labels, e.label); labelled || len(labels) < 2 {
			// Twice a signature's length, since more attributes share it.
			t.rows = append(t.rows, all[i].vector(mean, every, 2*signatureLength)...)
			t.classes = append(t.classes, class)
		}
	}
	if len(labels) >= 2 {
		return t, nil
	}
	groups := kmeans.Seed(t.rows, t.dims, int(math.Ceil(math.Sqrt(float64(len(examples))/2))), random)
	err := groups.Fit(ctx, t.rows, 1)
	if err == nil {
		t.classes, err = groups.Assign(ctx, t.rows, 1)
	}
	return t, err
}
