package vector

// MatVec sets out to the product of x and a matrix, stored row after row, of
// len(out) rows and len(x) columns. x may have any length; multiples of 8 are fastest.
func MatVec(matrix, x, out []float32) {
	whole := len(x) &^ 7
	matVec(matrix[:len(out)*len(x)], x[:whole], out, len(x))
	for column := whole; column < len(x); column++ {
		for row := range out {
			out[row] += float32(matrix[row*len(x)+column] * x[column])
		}
	}
}
