package hevc

// contexts holds those of the syntax elements that an intra slice has.
type contexts struct {
	mergeOffsets, offsetKind [1]context
	splitUnit                [3]context
	bypass, wholeUnit        [1]context
	likelyMode, chromaMode   [1]context
	splitTransform           [3]context
	codedLuma                [2]context
	codedChroma              [5]context
	qpDelta, skipTransform   [2]context
	lastX, lastY             [18]context
	codedGroup               [4]context
	significant              [42]context
	aboveOne                 [24]context
	aboveTwo                 [6]context
}

// reset follows 9.3.2.2, with the values of tables 9-5 to 9-31.
func (c *contexts) reset(qp int) {
	set := func(contexts []context, values ...int) {
		for i, value := range values {
			slope, offset := value>>4*5-45, value&15<<3-16
			state := clamp(slope*max(qp, 0)>>4+offset, 1, 126)
			if state <= 63 {
				contexts[i] = context(63-state) << 1
			} else {
				contexts[i] = context(state-64)<<1 | 1
			}
		}
	}
	set(c.mergeOffsets[:], 153)
	set(c.offsetKind[:], 200)
	set(c.splitUnit[:], 139, 141, 157)
	set(c.bypass[:], 154)
	set(c.wholeUnit[:], 184)
	set(c.likelyMode[:], 184)
	set(c.chromaMode[:], 63)
	set(c.splitTransform[:], 153, 138, 138)
	set(c.codedLuma[:], 111, 141)
	set(c.codedChroma[:], 94, 138, 182, 154, 154)
	set(c.qpDelta[:], 154, 154)
	set(c.skipTransform[:], 139, 139)
	set(c.lastX[:], 110, 110, 124, 125, 140, 153, 125, 127, 140, 109, 111, 143, 127, 111, 79, 108, 123, 63)
	c.lastY = c.lastX
	set(c.codedGroup[:], 91, 171, 134, 141)
	set(c.significant[:], 111, 111, 125, 110, 110, 94, 124, 108, 124, 107, 125, 141, 179, 153, 125, 107, 125, 141, 179, 153, 125,
		107, 125, 141, 179, 153, 125, 140, 139, 182, 182, 152, 136, 152, 136, 153, 136, 139, 111, 136, 139, 111)
	set(c.aboveOne[:], 140, 92, 137, 138, 140, 152, 138, 139, 153, 74, 149, 92, 139, 107, 122, 152, 140, 179, 166, 182, 140, 227, 122, 197)
	set(c.aboveTwo[:], 138, 153, 136, 167, 152, 152)
}
