package fusion

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/nearset-search/nearset/internal/base/vector"
)

const (
	// subspaceSize principal axes are searched for those that keep neighbours together.
	subspaceSize = 512

	// pairsEach is how many of its nearest others a picture is taken to resemble.
	pairsEach = 4

	// copyWeight is how much the gaps to small copies count beside those to neighbours.
	copyWeight = 0.2

	// Every variance within pairs is raised by shrinkage times their mean, and by about
	// as much again for each time that the sample fits into ampleSample.
	shrinkage   = 0.1
	ampleSample = 2000

	// contrast is the power of its ratio of variances by which an axis is stretched.
	contrast = 0.25

	// A sample of trustedSample pictures earns the learned axes half of the energy.
	trustedSample = 5.0
)

// learnProjection returns the rows that take features to a signature. They are the
// directions in which the sample varies much, while a picture differs little from
// its nearest neighbours and from a small copy of itself. copies holds the
// features of such copies of the first pictures.
func learnProjection(features, copies []byte, dimensions int, random *rand.Rand) ([]byte, error) {
	count := len(features) / featureCount
	basis := principalSubspace(features, min(subspaceSize, count))
	points, copyGaps := coordinates(features, basis), coordinates(copies, basis)
	addScaled(copyGaps.Data, -1, points.Data[:len(copyGaps.Data)])
	within := scatter(neighbourGaps(points, features), 1)
	within.AddSym(within, scatter(copyGaps, copyWeight))
	addRidge(within, shrinkage*(within.Trace()+ampleSample/float64(count))/float64(basis.Rows))
	axes, err := discriminantAxes(scatter(points, 1), within, dimensions)
	if err != nil {
		return nil, err
	}

	// Turning the axes at random spreads the energy evenly over a signature's bytes.
	turn := randomSigns(dimensions*dimensions, random)
	orthonormalise(turn, dimensions)
	turned := multiply(blas32.General{Rows: dimensions, Cols: axes.Rows, Stride: dimensions, Data: turn}, axes)
	projection := multiply(turned, basis).Data

	// A few pictures span little of what may come, so random rows make up for it.
	addScaled(projection, sqrt(trustedSample/float32(count*dimensions)), randomSigns(len(projection), random))
	rounded, _ := quantise(projection)
	return rounded, nil
}

// principalSubspace returns orthonormal rows that span about the same as the first
// size principal axes, by subspace iteration from the first pictures.
func principalSubspace(features []byte, size int) blas32.General {
	rows, columns := withTranspose(features)
	basis := make([]float32, size*featureCount)
	for i := range basis {
		basis[i] = float32(int8(features[i]))
	}
	orthonormalise(basis, featureCount)
	for range 2 {
		basis = product(product(basis, rows, featureCount), columns, len(rows)/featureCount)
		orthonormalise(basis, featureCount)
	}
	return general(basis, featureCount)
}

// coordinates returns each picture's direction within basis.
func coordinates(features []byte, basis blas32.General) blas32.General {
	rounded, _ := quantise(basis.Data)
	points := cross(features, rounded, featureCount)
	for point := range slices.Chunk(points, basis.Rows) {
		setLength(point, 1)
	}
	return general(points, basis.Rows)
}

// neighbourGaps returns the differences between each point and its nearest others.
func neighbourGaps(points blas32.General, features []byte) blas32.General {
	var gaps []float32
	for i, nearest := range vector.NearestWithin(features, featureCount, pairsEach) {
		for _, other := range nearest {
			gaps = append(gaps, rowOf(points, i)...)
			addScaled(gaps[len(gaps)-points.Cols:], -1, rowOf(points, int(other)))
		}
	}
	return general(gaps, points.Cols)
}

// discriminantAxes solves total·a = λ·within·a. It returns at most count axes, those
// of the largest λ, scaled so that the variances of total along them add up to 1.
func discriminantAxes(total, within *mat.SymDense, count int) (blas32.General, error) {
	size := total.SymmetricDim()
	var factors mat.Cholesky
	var whiten mat.TriDense
	if !factors.Factorize(within) || whiten.InverseTri(factors.RawU().(*mat.TriDense)) != nil {
		return blas32.General{}, errors.New("fusion: the sample's neighbours cannot be whitened")
	}
	var whitened, axes mat.Dense
	whitened.Product(whiten.T(), total, &whiten)
	ratios, directions, err := principalAxes(mat.NewSymDense(size, whitened.RawMatrix().Data))
	if err != nil {
		return blas32.General{}, err
	}
	count = min(count, size)
	axes.Mul(directions.Slice(0, count, 0, size), whiten.T())
	result := general(converted[float32](axes.RawMatrix().Data), size)
	energy := 1e-12
	for i, ratio := range ratios[:count] {
		stretch := math.Pow(max(0, ratio), contrast)
		scale(rowOf(result, i), float32(stretch))
		energy += stretch * stretch * ratio
	}
	scale(result.Data, float32(1/math.Sqrt(energy)))
	return result, nil
}

// learnReconstruction returns the rows that take a signature back to the features
// that it most likely came from, by least squares.
func learnReconstruction(features, projection []byte) ([]byte, error) {
	rows, columns := withTranspose(features)
	looks := general(cross(rows, projection, featureCount), len(projection)/featureCount)
	for look := range slices.Chunk(looks.Data, looks.Cols) {
		setLength(look, 1)
	}
	spread := scatter(looks, 1)
	addRidge(spread, shrinkage/float64(looks.Cols))
	var weights mat.Dense
	if err := weights.Solve(spread, mat.NewDense(looks.Rows, looks.Cols, converted[float64](looks.Data)).T()); err != nil {
		return nil, err
	}
	rounded, _ := quantise(converted[float32](weights.RawMatrix().Data))
	reconstruction, _ := quantise(cross(rounded, columns, looks.Rows))
	return reconstruction, nil
}
