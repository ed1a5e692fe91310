// Package bitstream reads the headers of video codecs, whose fields are not whole bytes.
package bitstream

// A Reader reads fields from the highest bit down. Past the end they are zero.
type Reader struct {
	data    []byte
	at      int // in bits
	invalid bool
}

// NewReader returns a reader at the start of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Ended reports whether nothing is left to read.
func (r *Reader) Ended() bool { return r.at >= 8*len(r.data) }

// Invalid reports whether a number was out of its range.
func (r *Reader) Invalid() bool { return r.invalid }

// Failed reports an invalid number, or a field past the end.
func (r *Reader) Failed() bool { return r.invalid || r.at > 8*len(r.data) }

// Bits reads a field of n bits.
func (r *Reader) Bits(n int) (v int) {
	for range n {
		v <<= 1
		if !r.Ended() {
			v |= int(r.data[r.at/8] >> (7 - r.at%8) & 1)
		}
		r.at++
	}
	return v
}

// Flag reads one bit.
func (r *Reader) Flag() bool { return r.Bits(1) == 1 }

// Skip steps over bits.
func (r *Reader) Skip(bits int) { r.at += bits }

// SkipIf steps over an optional field.
func (r *Reader) SkipIf(present bool, bits int) {
	if present {
		r.Skip(bits)
	}
}

// Rest returns the data from the next whole byte on.
func (r *Reader) Rest() []byte { return r.data[min((r.at+7)/8, len(r.data)):] }

// Bytes reads up to n whole bytes.
func (r *Reader) Bytes(n int) []byte {
	rest := r.Rest()
	r.Skip(8 * n)
	return rest[:min(n, len(rest))]
}

// Number reads an Exp-Golomb code. One above most is invalid, and reads as 0.
func (r *Reader) Number(most int) int {
	zeros := 0
	for zeros < 32 && !r.Flag() {
		zeros++
	}
	n := 1<<zeros - 1 + r.Bits(zeros)
	if n > most {
		r.invalid = true
		return 0
	}
	return n
}

// Signed reads a number from −most to most.
func (r *Reader) Signed(most int) int {
	n := r.Number(2 * most)
	if n%2 == 0 {
		return -n / 2
	}
	return (n + 1) / 2
}

// SkipNumbers steps over n Exp-Golomb codes.
func (r *Reader) SkipNumbers(n int) {
	for range n {
		r.Number(1 << 33)
	}
}
