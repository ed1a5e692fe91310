package inverted

import (
	"math"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// separation describes a layer as vectors that scatter at random around their centres.
type separation struct {
	gain    float64 // the mean
	between float64 // the share of the vectors' variance that is their centres'
}

func (l *layerLists) measureSeparation() separation {
	var gains int64
	for _, info := range l.infos {
		gains += int64(info.Gain) * int64(info.Rows)
	}
	gain := min(max(float64(gains)/wholeGain/float64(l.size), 0.01), 0.999)
	common := min(1, float64(vector.Dot(l.meanCentre, l.meanCentre))/float64(l.centres.Length*l.centres.Length))
	squared := float64(gain * gain)
	return separation{gain, squared * (1 - common) / (1 - float64(squared*common))}
}

// leastCentreDot is what a query has at least with the centres of 99.5% of its matches of a given dot
// product, if it has nothing in common with them. It regresses the one dot product on the other.
func (s separation) leastCentreDot(dot, typical int32, centreDots []int32) int {
	const deviations = 2.6
	const sampled = 256 // centres, which are in no order
	centreDots = centreDots[:min(len(centreDots), sampled)]
	var squares int64
	for _, centreDot := range centreDots {
		deviation := int64(centreDot-typical) / 2 // so that no sum overflows
		squares += deviation * deviation
	}
	expected := s.between * (float64(dot)/s.gain - float64(typical))
	return int(typical) + int(expected) - int(deviations*2*math.Sqrt(float64(squares)/float64(len(centreDots))*(1-s.between)))
}
