package picture

// Resampling is done in integers, so that every processor gives the same bytes.
const (
	weightBits = 14 // the weights of one output sum to 1<<weightBits
	lineBits   = 7  // fractional bits kept between the two passes
)

// A pitch says that samples of a layer lie evenly over pixels of the image:
// 2 pixels to 1 sample for halved chroma, 8 to 1 for a JPEG read at 1/8.
type pitch struct{ pixels, samples int }

// A filter gives each output along one axis as a weighted sum of taps
// consecutive samples, of which the last may weigh nothing.
type filter struct {
	taps    int
	stride  int // between outputs in weights: taps, padded with zeros to whole vectors
	first   []int32
	weights []int16
}

// newFilter spreads n outputs over the pixels from lo to hi of an axis that has
// count samples. An output that spans a sample or more is the mean over its area;
// a narrower one is the mean over one sample's width, which is linear interpolation.
func newFilter(lo, hi, n, count int, p pitch) filter {
	// Positions are in units that make every edge and centre a whole number.
	sample := 2 * int64(n) * int64(p.pixels)
	step := 2 * int64(hi-lo) * int64(p.samples)
	origin := 2 * int64(n) * int64(lo) * int64(p.samples)
	reach := max(step, sample) / 2
	span := func(i int) (from, to int64) {
		centre := origin + int64(i)*step + step/2
		return max(0, centre-reach), min(int64(count)*sample, centre+reach)
	}

	f := filter{first: make([]int32, n)}
	for i := range n {
		from, to := span(i)
		f.first[i] = int32(from / sample)
		f.taps = max(f.taps, int((to-1)/sample-from/sample)+1)
	}
	f.stride = (f.taps + 7) &^ 7
	f.weights = make([]int16, n*f.stride)
	for i := range n {
		from, to := span(i)
		// Rounding the running total keeps the sum exact.
		var given int64
		for k, edge := 0, from; edge < to; k++ {
			edge = min(to, (int64(f.first[i])+int64(k)+1)*sample)
			total := ((edge-from)<<weightBits + (to-from)/2) / (to - from)
			f.weights[i*f.stride+k] = int16(total - given)
			given = total
		}
	}
	return f
}

// copies reports whether the outputs are consecutive samples, unchanged.
func (f *filter) copies() bool {
	return f.taps == 1 && int(f.first[len(f.first)-1]-f.first[0]) == len(f.first)-1
}
