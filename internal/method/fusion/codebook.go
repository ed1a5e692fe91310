package fusion

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/base/sliceutil"
	"github.com/nearset-search/nearset/internal/base/vector"
)

// pointSize is the length of a window once it is reduced to its principal axes.
const pointSize = 32

// codebook holds the windows that are typical of a collection, its words.
type codebook struct {
	kind *windowKind

	// A window's point is scale·gain·axes·vector − centre.
	axes   []byte
	scale  [1]float32
	centre [pointSize]float32

	words []byte // points
}

func newCodebook(kind *windowKind) *codebook {
	return &codebook{kind: kind, axes: make([]byte, pointSize*kind.size), words: make([]byte, kind.words*pointSize)}
}

// tally is the weighted sum of the points that are nearest to a word.
type tally struct {
	sum    [pointSize]int32
	weight int32
}

// batchSize is how many windows are worked on at once, within the first-level cache or so.
const batchSize = 256

type tallyWorkspace struct {
	windows
	weights, dots []int32
	points        []byte
}

var tallyWorkspaces = sync.Pool{New: func() any { return new(tallyWorkspace) }}

// residuals describes a picture by how its windows differ from their nearest
// words (VLAD), as signed square roots.
func (c *codebook) residuals(s *cellMap, out []float32) {
	work := tallyWorkspaces.Get().(*tallyWorkspace)
	defer tallyWorkspaces.Put(work)
	columns, rows := c.kind.span(s)
	across, down := attention(columns), attention(rows)
	tallies := make([]tally, c.kind.words)
	keys := c.keys()
	for top, step := 0, max(1, batchSize/columns); top < rows; top += step {
		count := min(step, rows-top)
		work.resize(count*columns, c.kind.size)
		for y := range count {
			c.kind.cut(s, top+y, windows{work.vectors[y*columns*c.kind.size:], work.gains[y*columns:][:columns]})
			for x, weight := range across {
				work.weights[y*columns+x] = weight * down[top+y] >> 8
			}
		}
		c.reduce(work)
		c.count(work, keys, tallies)
	}
	for word, t := range tallies {
		residual := out[word*c.kind.axes:][:c.kind.axes]
		energy := float32(1)
		for d := range residual {
			difference := t.sum[d] - t.weight*int32(int8(c.words[word*pointSize+d]))
			size := float32(max(difference, -difference))
			residual[d] = math.Float32frombits(math.Float32bits(sqrt(size)) | uint32(difference)&(1<<31))
			energy += size
		}
		// Halfway to giving every word the same say, however much of the picture it covers.
		scale(residual, 1/sqrt(sqrt(energy)))
	}
}

func (work *tallyWorkspace) resize(count, size int) {
	work.vectors = sliceutil.Resized(work.vectors, count*size)
	work.gains = sliceutil.Resized(work.gains, count)
	work.weights = sliceutil.Resized(work.weights, count)
	work.points = sliceutil.Resized(work.points, count*pointSize)
}

// reduce turns the workspace's windows into points.
func (c *codebook) reduce(work *tallyWorkspace) {
	work.dots = sliceutil.Resized(work.dots, len(work.points))
	vector.Cross(work.vectors, c.axes, c.kind.size, work.dots)
	scale(work.gains, c.scale[0])
	narrow(work.dots, work.gains, &c.centre, work.points)
}

// count adds the workspace's points to the tallies of their nearest words.
func (c *codebook) count(work *tallyWorkspace, keys []int32, tallies []tally) {
	work.dots = sliceutil.Resized(work.dots, len(work.weights)*len(keys))
	vector.Cross(work.points, c.words, pointSize, work.dots)
	addToTallies(work.dots, keys, work.points, work.weights, tallies)
}

// keys returns −|word|²/2, by which the largest dot product marks the nearest
// word, above each word's number.
func (c *codebook) keys() []int32 {
	keys := make([]int32, c.kind.words)
	for i := range keys {
		word := c.words[i*pointSize:][:pointSize]
		keys[i] = -vector.Dot(word, word)/2<<8 | int32(i)
	}
	return keys
}

// learnCodebook finds the principal axes of some of the cellMaps' windows, and then
// words by k-means.
func learnCodebook(ctx context.Context, kind *windowKind, cellMaps []*cellMap, random *rand.Rand) (*codebook, error) {
	const examples = 1 << 15
	var work, row tallyWorkspace
	work.resize(examples, kind.size)
	for i := 0; i < examples; {
		s := cellMaps[random.IntN(len(cellMaps))]
		columns, rows := kind.span(s)
		row.resize(columns, kind.size)
		kind.cut(s, random.IntN(rows), row.windows)
		for end := i + 4; i < end; i++ {
			x := random.IntN(columns)
			copy(work.vectors[i*kind.size:], row.vectors[x*kind.size:][:kind.size])
			work.gains[i] = row.gains[x]
		}
	}
	c := newCodebook(kind)
	if err := c.learnAxes(work.windows); err != nil {
		return nil, err
	}
	c.reduce(&work)
	for word := range kind.words {
		copy(c.words[word*pointSize:], work.points[random.IntN(examples)*pointSize:][:pointSize])
	}
	return c, kmeans.Centres{Rows: c.words, Dims: pointSize}.Fit(ctx, work.points, 1)
}

func (c *codebook) learnAxes(examples windows) error {
	size := c.kind.size
	values := mat.NewDense(len(examples.gains), size, nil)
	values.Apply(func(i, d int, _ float64) float64 {
		return float64(examples.gains[i]) * float64(int8(examples.vectors[i*size+d]))
	}, values)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, values, nil)
	variances, axes, err := principalAxes(&covariance)
	if err != nil {
		return err
	}
	// The floor keeps a sample of plain pictures from blowing the scale up.
	floor := 1e-3*variances[0] + float64(slices.Max(examples.gains)*slices.Max(examples.gains))
	scaled := make([]float32, pointSize*size)
	for i := range c.kind.axes {
		// Halfway to giving every axis the same variance.
		stretch := math.Pow((variances[i]+floor)/(variances[0]+floor), -0.25)
		for d := range size {
			scaled[i*size+d] = float32(stretch * axes.At(i, d))
		}
	}
	var step float32
	c.axes, step = quantise(scaled)
	// Four deviations along the first axis reach the end of a byte.
	c.scale[0] = step * float32(127/(4*math.Sqrt(variances[0]+floor)))
	for d := range size {
		mean := float32(stat.Mean(mat.Col(nil, d, values), nil))
		for i := range c.centre {
			c.centre[i] += c.scale[0] * mean * float32(int8(c.axes[i*size+d]))
		}
	}
	return nil
}
