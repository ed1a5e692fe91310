// Package kmeans clusters byte vectors, as package vector has them, by Lloyd's
// algorithm. Its results are the same on every processor, for any number of threads.
package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/vector"
)

const (
	rounds = 12

	// The products of blockSize rows and as many centres stay in the second-level cache.
	blockSize = 256
)

// Centres are packed vectors of Dims bytes each.
type Centres struct {
	Rows []byte
	Dims int

	// Length is that of every centre, if it is not 0. They are then directions, and a row
	// is nearest to the one with which it has the largest dot product.
	Length float64
}

// Seed draws k of rows, of which there must be one at least, to start from. It
// repeats some if there are fewer than k.
func Seed(rows []byte, dims, k int, random *rand.Rand) Centres {
	order := random.Perm(len(rows) / dims)
	centres := Centres{Rows: make([]byte, 0, k*dims), Dims: dims}
	for i := range k {
		centres.Rows = append(centres.Rows, rows[order[i%len(order)]*dims:][:dims]...)
	}
	return centres
}

// Len is the number of centres.
func (c Centres) Len() int { return len(c.Rows) / c.Dims }

// Row returns one centre.
func (c Centres) Row(i int) []byte { return c.Rows[i*c.Dims:][:c.Dims] }

// Fit moves each centre to the mean of the rows that are nearest to it, until none
// moves or its rounds are up. A centre that is nearest to no row stays where it is.
func (c Centres) Fit(ctx context.Context, rows []byte, threads int) error {
	for range rounds {
		nearest, err := c.Assign(ctx, rows, threads)
		if err != nil {
			return err
		}
		before := slices.Clone(c.Rows)
		c.moveToMeans(rows, nearest)
		if slices.Equal(before, c.Rows) {
			break
		}
	}
	return nil
}

func (c Centres) moveToMeans(rows []byte, nearest []int) {
	sums := make([]int64, len(c.Rows))
	sizes := make([]int, c.Len())
	for row, centre := range nearest {
		sizes[centre]++
		sum := sums[centre*c.Dims:][:c.Dims]
		for i, value := range rows[row*c.Dims:][:len(sum)] {
			sum[i] += int64(int8(value))
		}
	}
	for centre, size := range sizes {
		sum := sums[centre*c.Dims:][:c.Dims]
		divisor := float64(size)
		if c.Length > 0 {
			divisor = lengthOf(sum) / c.Length
		}
		if divisor == 0 {
			continue
		}
		for i, value := range sum {
			c.Row(centre)[i] = byte(int8(max(-127, min(127, math.Round(float64(value)/divisor)))))
		}
	}
}

func lengthOf(sum []int64) float64 {
	energy := 0.0
	for _, value := range sum {
		energy += float64(float64(value) * float64(value))
	}
	return math.Sqrt(energy)
}

// Assign returns the nearest centre of each of rows: by Euclidean distance, unless they
// are directions. A tie goes to the earlier centre.
func (c Centres) Assign(ctx context.Context, rows []byte, threads int) ([]int, error) {
	energies := make([]int32, c.Len())
	for i := range energies {
		energies[i] = vector.Dot(c.Row(i), c.Row(i))
	}
	nearest := make([]int, len(rows)/c.Dims)
	var group errgroup.Group
	for thread := range threads {
		group.Go(func() error {
			dots := make([]int32, blockSize*min(blockSize, c.Len()))
			for from := thread * blockSize; from < len(nearest); from += threads * blockSize {
				if err := ctx.Err(); err != nil {
					return err
				}
				to := min(from+blockSize, len(nearest))
				if block := rows[from*c.Dims : to*c.Dims]; c.Length > 0 {
					c.assignByDirection(block, nearest[from:to])
				} else {
					c.assignByDistance(block, energies, dots, nearest[from:to])
				}
			}
			return nil
		})
	}
	return nearest, group.Wait()
}

func (c Centres) assignByDirection(rows []byte, nearest []int) {
	for row, hits := range vector.Nearest(rows, c.Rows, c.Dims, 1) {
		nearest[row] = int(hits[0].Row)
	}
}

// assignByDistance maximises 2·row·centre − |centre|², which is |row|² less the squared distance.
func (c Centres) assignByDistance(rows []byte, energies, dots []int32, nearest []int) {
	closest := slices.Repeat([]int32{math.MinInt32}, len(nearest))
	for first := 0; first < len(energies); first += blockSize {
		count := min(blockSize, len(energies)-first)
		vector.Cross(rows, c.Rows[first*c.Dims:][:count*c.Dims], c.Dims, dots)
		for row := range nearest {
			if at, closeness := firstCloser(dots[row*count:][:count], energies[first:], closest[row]); at >= 0 {
				nearest[row], closest[row] = first+at, closeness
			}
		}
	}
}

// firstCloser returns the first of the closest centres, or −1 if none is closer than bar.
func firstCloser(dots, energies []int32, bar int32) (at int, closeness int32) {
	energies = energies[:len(dots)]
	at = -1
	for i := 0; ; i++ {
		// A loop that only searches compiles to a branch that is seldom taken.
		for i < len(dots) && 2*dots[i]-energies[i] <= bar {
			i++
		}
		if i >= len(dots) {
			return at, bar
		}
		at, bar = i, 2*dots[i]-energies[i]
	}
}
