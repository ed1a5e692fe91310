package reduct

import "fmt"

const (
	texturePlanes = 5
	orientations  = 6
)

var (
	textureNames = [texturePlanes]string{"fine", "medium", "coarse", "red-green", "yellow-blue"}

	// The opponent planes are stored at half their range.
	textureGains = [texturePlanes]float64{1, 1, 1, 2, 2}
)

// orientedResponses measures the mean magnitude of differences of offset Gaussians
// at 0°, 30°, … 150°. The pyramid has done the smoothing, and the filter is
// steerable: its response at θ is cos θ times that at 0° plus sin θ times that at 90°.
func orientedResponses(p plane, gain float64, means []float32) {
	const one, cos30, sin30 = 128, 111, 64
	var sums [orientations]int64
	p.slopes(func(_ int, across, down []int32) {
		var s0, s30, s60, s90, s120, s150 int32
		for x, dx := range across {
			dy := down[x]
			s0, s90 = s0+abs(dx), s90+abs(dy)
			s30, s150 = s30+abs(cos30*dx+sin30*dy), s150+abs(sin30*dy-cos30*dx)
			s60, s120 = s60+abs(sin30*dx+cos30*dy), s120+abs(cos30*dy-sin30*dx)
		}
		for i, sum := range [orientations]int32{one * s0, s30, s60, one * s90, s120, s150} {
			sums[i] += int64(sum)
		}
	})
	for i, sum := range sums {
		means[i] = float32(gain * float64(sum) / float64(one*len(p.pix)))
	}
}

func textureLabel(i int) string {
	return fmt.Sprintf("%s, %d°", textureNames[i/orientations], i%orientations*180/orientations)
}
