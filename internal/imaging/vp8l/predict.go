package vp8l

import "image"

const opaqueBlack = 0xff000000

func (r *reader) readPrediction(size image.Point) (transform, error) {
	modes, err := r.readTiling(size)
	return func(pixels []pixel) {
		pixels[0] = add(pixels[0], opaqueBlack)
		for x := 1; x < size.X; x++ {
			pixels[x] = add(pixels[x], pixels[x-1])
		}
		for y := 1; y < size.Y; y++ {
			// The pixel to the upper right of a row's last is the row's own first.
			above, row := pixels[(y-1)*size.X:][:size.X+1], pixels[y*size.X:][:size.X]
			row[0] = add(row[0], above[0])
			predictRow(row, above, modes.row(y), modes.bits)
		}
	}, err
}

// predictRowPlain adds to each pixel after the first what its tile's mode predicts (3.5.1).
func predictRowPlain(row, above, modes []pixel, tileBits uint) {
	for x := 1; x < len(row); x++ {
		left, corner, top, right := row[x-1], above[x-1], above[x], above[x+1]
		predicted := pixel(opaqueBlack)
		switch green(modes[x>>tileBits]) & 15 {
		case 1:
			predicted = left
		case 2:
			predicted = top
		case 3:
			predicted = right
		case 4:
			predicted = corner
		case 5:
			predicted = mean(mean(left, right), top)
		case 6:
			predicted = mean(left, corner)
		case 7:
			predicted = mean(left, top)
		case 8:
			predicted = mean(corner, top)
		case 9:
			predicted = mean(top, right)
		case 10:
			predicted = mean(mean(left, corner), mean(top, right))
		case 11:
			predicted = top
			if distance(top, corner) < distance(left, corner) {
				predicted = left
			}
		case 12:
			predicted = extrapolate(left, top, corner, 1)
		case 13:
			middle := mean(left, top)
			predicted = extrapolate(middle, middle, corner, 2)
		}
		row[x] = add(row[x], predicted)
	}
}

// add and the functions below work on each byte apart.
func add(a, b pixel) pixel {
	const odd, even = 0xff00ff00, 0x00ff00ff
	return (a&odd+b&odd)&odd | (a&even+b&even)&even
}

func mean(a, b pixel) pixel { return a&b + (a^b)&0xfefefefe>>1 }

func distance(a, b pixel) (sum int) {
	for shift := 0; shift < 32; shift += 8 {
		difference := int(uint8(a>>shift)) - int(uint8(b>>shift))
		sum += max(difference, -difference)
	}
	return sum
}

// extrapolate is base + (to − from) / divisor, within the range of a byte.
func extrapolate(base, to, from pixel, divisor int) (p pixel) {
	for shift := 0; shift < 32; shift += 8 {
		rise := int(uint8(to>>shift)) - int(uint8(from>>shift))
		p |= pixel(clampToByte(int(uint8(base>>shift))+rise/divisor)) << shift
	}
	return p
}
