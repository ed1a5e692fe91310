package dinov2

import (
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/method/neural/onnxgraph"
)

// linear is the layer y = weights·x + bias, with a row of weights for each output.
type linear struct {
	weights, bias []float32
}

func (l linear) inputs() int { return len(l.weights) / len(l.bias) }

func (l linear) row(output int) []float32 { return l.weights[output*l.inputs():][:l.inputs()] }

// scaled folds a factor for each output into the layer.
func (l linear) scaled(factors []float32) linear {
	for output, factor := range factors {
		l.bias[output] *= factor
		row := l.row(output)
		for i := range row {
			row[i] *= factor
		}
	}
	return l
}

// after folds x → factors·x + offsets, which comes before the layer, into it.
func (l linear) after(factors, offsets []float32) linear {
	for output := range l.bias {
		row := l.row(output)
		for i, weight := range row {
			l.bias[output] += float32(weight * offsets[i])
			row[i] = weight * factors[i]
		}
	}
	return l
}

func (l linear) applyFloat(g *onnxgraph.Graph, x onnxgraph.Value) onnxgraph.Value {
	weights := g.Floats(transposed(l.weights, l.inputs()), l.inputs(), len(l.bias))
	return g.Apply("Add", g.Apply("MatMul", x, weights), g.Floats(l.bias, len(l.bias)))
}

// applyQuantised rounds each output's weights to bytes, on a scale of its own. The
// runtime rounds x, on one scale for all that it is given at once.
func (l linear) applyQuantised(g *onnxgraph.Graph, x onnxgraph.Value) onnxgraph.Value {
	steps := make([]float32, len(l.bias))
	rounded := make([]int8, 0, len(l.weights))
	for output := range steps {
		row := l.row(output)
		steps[output] = max(slices.Max(row), -slices.Min(row), 1e-12) / 127
		for _, weight := range row {
			rounded = append(rounded, int8(math.Round(float64(weight/steps[output]))))
		}
	}
	weights := g.Bytes(transposed(rounded, l.inputs()), l.inputs(), len(l.bias))
	return g.Apply("com.microsoft.DynamicQuantizeMatMul", x, weights, g.Floats(steps, len(steps)), onnxgraph.Omitted, g.Floats(l.bias, len(l.bias)))
}

func transposed[T float32 | int8](matrix []T, columns int) []T {
	rows := len(matrix) / columns
	result := make([]T, len(matrix))
	for row := range rows {
		for column, value := range matrix[row*columns:][:columns] {
			result[column*rows+row] = value
		}
	}
	return result
}
