package picture

//go:generate go run -C ../../dev/asm ./picture -out ../../imaging/picture/kernels_amd64.s -pkg picture

// addRowPlain adds weight times row to sums.
func addRowPlain(sums []int32, row []uint8, weight int32) {
	for i, v := range row[:len(sums)] {
		sums[i] += weight * int32(v)
	}
}

// drainPlain rounds sums into line, with lineBits of fraction, and zeroes them.
func drainPlain(line []int16, sums []int32) {
	const drop = weightBits - lineBits
	for i, sum := range sums {
		line[i] = int16((sum + 1<<(drop-1)) >> drop)
		sums[i] = 0
	}
}

// filterRowPlain sets each of out to a sum of taps samples of line, from its first on.
func filterRowPlain(out []uint8, line []int16, first []int32, weights []int16, taps, stride int) {
	for i := range out {
		sum := int32(1 << (weightBits + lineBits - 1))
		samples := line[first[i]:][:taps]
		for k, weight := range weights[i*stride:][:taps] {
			sum += int32(weight) * int32(samples[k])
		}
		out[i] = uint8(sum >> (weightBits + lineBits))
	}
}

// toRGBPlain converts three planes in place.
func toRGBPlain(m *matrix, y, cb, cr []uint8) {
	cb, cr = cb[:len(y)], cr[:len(y)]
	for i := range y {
		luma, blue, red := (int32(y[i])-m.black)*m.y+1<<15, int32(cb[i])-128, int32(cr[i])-128
		y[i], cb[i], cr[i] = level(luma+m.crR*red), level(luma+m.cbG*blue+m.crG*red), level(luma+m.cbB*blue)
	}
}

func level(fixed int32) uint8 { return uint8(min(max(fixed>>16, 0), 255)) }
