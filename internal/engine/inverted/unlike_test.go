package inverted

import (
	"math/rand/v2"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// Tight clusters need next to no reach for their own vectors.
func TestAQueryUnlikeTheCollectionReadsTheListsOfItsMatches(t *testing.T) {
	const dims, clusters, count, depth = 64, 100, 10_000, 20
	random := rand.New(rand.NewPCG(1, 1))
	around := func(centre []byte, deviation float64) (row []byte) {
		for _, value := range centre {
			row = append(row, byte(int8(max(-127, min(127, float64(int8(value))+deviation*random.NormFloat64())))))
		}
		return row
	}
	l := &layerLists{infos: make([]listInfo, clusters), size: count, meanCentre: make([]byte, dims)}
	var rows []byte
	for list := range l.infos {
		centre := around(make([]byte, dims), 30)
		l.centres.Rows = append(l.centres.Rows, centre...)
		for range count / clusters {
			rows = append(rows, around(centre, 18)...)
		}
		l.infos[list] = listInfo{Rows: count / clusters, Gain: wholeGain * 30 / 35} // as if they were of one length
	}
	for i, value := range l.centres.Rows {
		l.centres.Rows[i] = byte(int8(max(-127, min(127, int(int8(value))*35/30))))
	}
	l.centres.Length = rootMeanSquareLength(rows, dims)
	l.separation = l.measureSeparation()

	const queries = 200
	found, centreDots := map[int]int{}, make([]int32, clusters)
	low := int(l.centres.Length * l.centres.Length * 0.7)
	for range queries {
		query := around(make([]byte, dims), 35)
		best := vector.Nearest(query, rows, dims, depth)[0]
		vector.Dots(query, l.centres.Rows, centreDots)
		for _, low := range []int{0, low} {
			way := l.newRoute(query, routing{Low: low})
			for _, hit := range best {
				if centreDots[hit.Row/(count/clusters)] > way.centreBar(best[depth-1].Dot, centreDots) {
					found[low]++
				}
			}
		}
	}
	if enough := queries * depth * 98 / 100; found[low] < enough || found[0] >= enough {
		t.Errorf("of %d matches, the lists held %d, and %d by the reach alone", queries*depth, found[low], found[0])
	}
}
