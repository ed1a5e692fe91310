package fusion

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// principalAxes returns the eigenvalues of a scatter matrix, largest first, and
// its eigenvectors as rows.
func principalAxes(scatter mat.Symmetric) ([]float64, *mat.Dense, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(scatter, true) {
		return nil, nil, errors.New("fusion: the sample has no principal axes")
	}
	values := eigen.Values(nil)
	slices.Reverse(values)
	axes := mat.NewDense(len(values), len(values), nil)
	axes.Apply(func(i, d int, _ float64) float64 { return eigen.RawQ().At(d, len(values)-1-i) }, axes)
	return values, axes, nil
}

func scale(x []float32, factor float32) {
	blas32.Scal(factor, blasVector(x))
}

// addScaled adds factor·x to sum.
func addScaled(sum []float32, factor float32, x []float32) {
	blas32.Axpy(factor, blasVector(x), blasVector(sum))
}

func blasVector(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Inc: 1, Data: x} }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func length(x []float32) float32 {
	var energy [1]float32
	vector.MatVec(x, x, energy[:])
	return sqrt(energy[0])
}

// setLength scales x, unless it is as good as zero.
func setLength(x []float32, to float32) { scale(x, to/max(length(x), 1e-12)) }

// orthonormalise applies Gram–Schmidt to rows. One that adds nothing becomes zero.
func orthonormalise(rows []float32, size int) {
	overlaps := make([]float32, len(rows)/size)
	for i := range overlaps {
		row := rows[i*size:][:size]
		setLength(row, 1)
		vector.MatVec(rows[:i*size], row, overlaps[:i])
		for j, overlap := range overlaps[:i] {
			addScaled(row, -overlap, rows[j*size:][:size])
		}
		if length(row) > 1e-3 {
			setLength(row, 1)
		} else {
			clear(row)
		}
	}
}

// scatter returns the mean of row·rowᵀ, times weight.
func scatter(rows blas32.General, weight float32) *mat.SymDense {
	sums := blas32.Symmetric{Uplo: blas.Upper, N: rows.Cols, Stride: rows.Cols, Data: make([]float32, rows.Cols*rows.Cols)}
	blas32.Syrk(blas.Trans, weight/float32(max(1, rows.Rows)), rows, 0, sums)
	return mat.NewSymDense(rows.Cols, converted[float64](sums.Data))
}

func addRidge(m *mat.SymDense, ridge float64) {
	for i := range m.SymmetricDim() {
		m.SetSym(i, i, m.At(i, i)+ridge)
	}
}

func randomSigns(count int, random *rand.Rand) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(2*random.IntN(2) - 1)
	}
	return values
}

func general(values []float32, columns int) blas32.General {
	return blas32.General{Rows: len(values) / columns, Cols: columns, Stride: columns, Data: values}
}

func rowOf(m blas32.General, i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

func multiply(a, b blas32.General) blas32.General {
	result := general(make([]float32, a.Rows*b.Cols), b.Cols)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, result)
	return result
}

func converted[To, From int32 | float32 | float64](values []From) []To {
	result := make([]To, len(values))
	for i, value := range values {
		result[i] = To(value)
	}
	return result
}
