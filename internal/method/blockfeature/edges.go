package blockfeature

const (
	// margin is the room that smoothing, the gradient and the search for its
	// maxima need around a block: a pixel each.
	margin       = 3
	surroundSide = blockSide + 2*margin

	// edgeSlope is the least slope of an edge, in grey levels per pixel.
	edgeSlope = 4
	// gradientUnit is what smoothing (16) and a central difference (2) multiply a slope by.
	gradientUnit = 32
	edgeModulus  = edgeSlope * gradientUnit * edgeSlope * gradientUnit
)

// edges fills in the share of pixels at which the modulus of the smoothed
// gradient has a maximum along the gradient (Mallat and Zhong, 1992, at one
// scale), and how upright those edges are: 0 for level, 1 for upright.
func (b *block) edges(values *[Count]float32) {
	count, upright := countEdges(&b.surround)
	values[EdgeShare] = unit(float64(count)/blockArea, 0, 0.5)
	// A block's worth of slanting edge is added, so that a few pixels cannot swing the mean.
	values[EdgeOrientation] = unit(float64(upright+blockSide)/float64(count+blockSide), 0, 2)
}

// countEdgesPlain counts edge pixels, and sums 2 for each upright one and 1 for each that slants.
func countEdgesPlain(surround *[surroundSide * surroundSide]uint8) (count, upright int32) {
	// The planes are filtered as one long row. What wraps around stays in the margin.
	const down, area = surroundSide, surroundSide * surroundSide
	var across, smooth, modulus [area]int32
	for i := 1; i < area-1; i++ {
		across[i] = int32(surround[i-1]) + 2*int32(surround[i]) + int32(surround[i+1])
	}
	for i := down; i < area-down; i++ {
		smooth[i] = across[i-down] + 2*across[i] + across[i+down]
	}
	for i := 2 * down; i < area-2*down; i++ {
		dx, dy := smooth[i+1]-smooth[i-1], smooth[i+down]-smooth[i-down]
		modulus[i] = dx*dx + dy*dy
	}

	for y := range blockSide {
		for x := range blockSide {
			i := (y+margin)*down + x + margin
			if modulus[i] < edgeModulus {
				continue
			}
			dx, dy := smooth[i+1]-smooth[i-1], smooth[i+down]-smooth[i-down]
			step, halves := down+1, int32(1)
			switch { // tan² 22.5° is about 1/6
			case 6*dy*dy < dx*dx:
				step, halves = 1, 2
			case 6*dx*dx < dy*dy:
				step, halves = down, 0
			case dx^dy < 0:
				step = down - 1
			}
			if modulus[i] > modulus[i-step] && modulus[i] >= modulus[i+step] {
				count++
				upright += halves
			}
		}
	}
	return count, upright
}
