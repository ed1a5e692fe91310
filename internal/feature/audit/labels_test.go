package audit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/bitset"
)

// flagged audits images whose nearest neighbours are those of their own subject, in a random order.
func flagged(subjects []int, labels []string) (keys []string) {
	d := &dataSet{images: make([]image, len(labels)), classNames: []string{""}, classSizes: []int{0}}
	d.numberClasses(labels)
	random := rand.New(rand.NewPCG(1, 1))
	g := make(graph, len(labels))
	for row := range g {
		d.keys = append(d.keys, fmt.Sprint(row))
		for _, sameSubject := range []bool{true, false} {
			for _, other := range random.Perm(len(g)) {
				if other != row && (subjects[other] == subjects[row]) == sameSubject && len(g[row].others) < neighbourhood {
					g[row].others = append(g[row].others, int32(other))
				}
			}
		}
	}
	r := &report{dataSet: d, blank: bitset.New(len(g))}
	r.addWrongLabels(g)
	for _, finding := range r.Findings {
		keys = append(keys, finding.Key+" "+finding.LikelyLabel)
	}
	return keys
}

func classesOf(sizes ...int) (subjects []int, labels []string) {
	for subject, size := range sizes {
		subjects = append(subjects, slices.Repeat([]int{subject}, size)...)
		labels = append(labels, slices.Repeat([]string{string(rune('a' + subject))}, size)...)
	}
	return subjects, labels
}

func TestWrongLabelsDoNotVouchForEachOther(t *testing.T) {
	subjects, labels := classesOf(30, 30)
	copy(labels, []string{"b", "b", "b", "b"})
	if got, want := flagged(subjects, labels), []string{"0 a", "1 a", "2 a", "3 a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSmallClassesAreNotOutvoted(t *testing.T) {
	if got := flagged(classesOf(100, 2, 3, 6)); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestClassesThatLookAlikeAreNotFlagged(t *testing.T) {
	_, labels := classesOf(60, 60)
	if got := flagged(make([]int, len(labels)), labels); got != nil {
		t.Errorf("got %q", got)
	}
}
