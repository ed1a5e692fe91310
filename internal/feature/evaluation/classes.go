package evaluation

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/labelling"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// noClass marks an image that is no query, and relevant to none.
const noClass = -1

// classes is those with two images or more, which are all that can be measured.
type classes struct {
	names []string
	of    []int32 // for each row, a place in names, or noClass

	unlabelled, alone, unsigned int
	unmatched                   []string
}

// queries returns, in order, the rows that have a class: all, or a sample of size. The
// classes give one row each in turn, for as long as they have any.
func (c classes) queries(size int) (rows []int) {
	for row, class := range c.of {
		if class != noClass {
			rows = append(rows, row)
		}
	}
	if size == 0 || size >= len(rows) {
		return rows
	}
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	turns := make([]int, len(c.of))
	next := random.Perm(len(c.names))
	for _, row := range rows {
		turns[row] = next[c.of[row]]
		next[c.of[row]] += len(c.names)
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(turns[a], turns[b]) })
	slices.Sort(rows[:size])
	return rows[:size]
}

// classify gives no class to a row that signed lacks, unless signed is nil.
func classify(ctx context.Context, snapshot *index.Snapshot, given tasks.Labels, signed bitset.Set) (c classes, _ error) {
	keys, err := snapshot.Keys(ctx, 0, snapshot.Len())
	if err != nil {
		return c, err
	}
	collection := snapshot.Collection()
	named, unmatched, err := labelling.Assign(collection, keys, given)
	if err != nil {
		return c, err
	}
	sizes := map[string]int{}
	for row := range named {
		if signed != nil && !signed.Has(row) {
			named[row] = ""
			c.unsigned++
		}
		sizes[named[row]]++
	}
	c.unlabelled = sizes[""] - c.unsigned
	c.unmatched = unmatched
	maps.DeleteFunc(sizes, func(name string, size int) bool { return name == "" || size < 2 })
	c.names = slices.Sorted(maps.Keys(sizes))
	for _, name := range named {
		class, found := slices.BinarySearch(c.names, name)
		if !found {
			class = noClass
			if name != "" {
				c.alone++
			}
		}
		c.of = append(c.of, int32(class))
	}

	switch {
	case len(c.names) == 0:
		return c, problem.Invalid("no class of collection %s has two images, so no query has anything to find", collection)
	case sizes[c.names[0]] == len(named):
		return c, problem.Invalid("all the images of collection %s are of the class %q, so any ranking is perfect; give it two classes or more", collection, c.names[0])
	default:
		return c, nil
	}
}
