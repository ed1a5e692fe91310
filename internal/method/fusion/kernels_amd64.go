package fusion

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

func splitOpponents(red, green, blue []uint8, lumas, redGreens, yellowBlues []int16) {
	done := 0
	if useAVX2 && len(red) >= 16 {
		done = len(red) &^ 15
		splitOpponentsAVX2(red[:done], green, blue, lumas, redGreens, yellowBlues)
	}
	splitOpponentsPlain(red[done:], green[done:], blue[done:], lumas[done:], redGreens[done:], yellowBlues[done:])
}

func sumEdges(band []int16, stride int, out []cellSums) {
	if useAVX2 {
		sumEdgesAVX2(band, stride, &out[0][0], len(out))
	} else {
		sumEdgesPlain(band, stride, out)
	}
}

func sumColours(lumas, redGreens, yellowBlues []int16, stride int, out []cellSums) {
	if useAVX2 {
		sumColoursAVX2(lumas, redGreens, yellowBlues, stride, &out[0][0], len(out))
	} else {
		sumColoursPlain(lumas, redGreens, yellowBlues, stride, out)
	}
}

func narrow(dots []int32, gains []float32, centre *[pointSize]float32, points []byte) {
	if useAVX2 {
		narrowAVX2(dots, gains, &centre[0], points)
	} else {
		narrowPlain(dots, gains, centre, points)
	}
}

func addToTallies(dots, keys []int32, points []byte, weights []int32, tallies []tally) {
	if useAVX2 {
		tallyAVX2(dots, keys, points, weights, &tallies[0].sum[0])
	} else {
		tallyPlain(dots, keys, points, weights, tallies)
	}
}
