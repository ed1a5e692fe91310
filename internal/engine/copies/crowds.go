package copies

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// So many codes, so near to a whole picture's, make a crowd.
	fewestInCrowd = 8
	crowdRadius   = 2

	// mostInCrowd bounds the comparisons for one picture in one list.
	mostInCrowd = 16 << 10
	// mostFrames bounds those that are kept from one crowd for the next.
	mostFrames = 2 * mostInCrowd

	// nearestEach is how many of its crowds a picture gets as candidates. One may be itself.
	nearestEach = 5
)

// A crowd is the images of one list that look alike as a whole, as the frames of one scene
// do. Votes cannot tell them apart, so their frames are compared exactly.
type crowd struct {
	rows     []int
	pictures []int // that are looked for in it
}

func isCrowded(lookup fingerprint.Lookup, codes []uint32) bool {
	near := 0
	for _, code := range codes {
		if lookup.Distance(code) <= crowdRadius {
			near++
		}
	}
	return near >= fewestInCrowd
}

func (s *Search) joinCrowd(picture int, list uint32, pieces []index.List) {
	if s.crowds[list] == nil {
		s.crowds[list] = &crowd{rows: s.rowsOfPictures(pieces)}
	}
	s.crowds[list].pictures = append(s.crowds[list].pictures, picture)
}

// rowsOfPictures returns, in order, the eligible rows that are in a list as whole pictures.
func (s *Search) rowsOfPictures(pieces []index.List) (rows []int) {
	for layer, piece := range pieces {
		for i := range piece.Len() {
			if row, ok := s.eligibleRow(layer, piece.Position(i)); ok && (fingerprint.Word{Code: piece.Code(i)}).IsOfPicture() {
				rows = append(rows, row)
			}
		}
	}
	slices.Sort(rows)
	return rows[:min(len(rows), mostInCrowd)]
}

// neighbour is a row, and the sum of the squared differences of its frame from a picture's.
type neighbour struct {
	row     int
	squares int32
}

func (n neighbour) compare(other neighbour) int {
	return cmp.Or(cmp.Compare(n.squares, other.squares), cmp.Compare(n.row, other.row))
}

// nearestInCrowds returns candidates for each picture, which most have none of.
func (s *Search) nearestInCrowds(ctx context.Context) ([][]fingerprint.Candidate, error) {
	nearest := make([][]neighbour, len(s.pictures))
	frames := map[int][]byte{}
	for _, list := range slices.Sorted(maps.Keys(s.crowds)) {
		if len(frames) > mostFrames {
			clear(frames)
		}
		if err := s.loadFrames(ctx, s.crowds[list].rows, frames); err != nil {
			return nil, err
		}
		s.compareFrames(s.crowds[list], frames, nearest)
	}
	candidates := make([][]fingerprint.Candidate, len(s.pictures))
	for picture, neighbours := range nearest {
		for _, n := range neighbours {
			candidates[picture] = append(candidates[picture], fingerprint.Candidate{Image: uint32(n.row), Evidence: math.MaxInt32})
		}
	}
	return candidates, nil
}

// loadFrames adds those of some rows that are not there yet.
func (s *Search) loadFrames(ctx context.Context, rows []int, frames map[int][]byte) error {
	const rowsAtOnce = 1024
	missing := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return frames[row] != nil })
	for some := range slices.Chunk(missing, rowsAtOnce) {
		stored, err := s.snapshot.SignaturesAt(ctx, measure.Fingerprints, some)
		if err != nil {
			return err
		}
		for i, data := range stored {
			frames[some[i]] = fingerprint.LoadFrame(data)
		}
	}
	return ctx.Err()
}

// compareFrames offers a crowd's rows to its pictures. |a − b|² is a·a + b·b − 2 a·b.
func (s *Search) compareFrames(c *crowd, frames map[int][]byte, nearest [][]neighbour) {
	const (
		picturesAtOnce = 256
		farthest       = fingerprint.FarApart * fingerprint.FarApart * fingerprint.FrameBytes
	)
	ofRows := make([]byte, 0, len(c.rows)*fingerprint.FrameBytes)
	energies := make([]int32, len(c.rows))
	for i, row := range c.rows {
		ofRows = append(ofRows, frames[row]...)
		energies[i] = vector.Dot(frames[row], frames[row])
	}
	dots := make([]int32, min(len(c.pictures), picturesAtOnce)*len(c.rows))
	for pictures := range slices.Chunk(c.pictures, picturesAtOnce) {
		var ofPictures []byte
		for _, picture := range pictures {
			ofPictures = append(ofPictures, s.pictures[picture].frame...)
		}
		vector.Cross(ofPictures, ofRows, fingerprint.FrameBytes, dots)
		for i, picture := range pictures {
			frame := s.pictures[picture].frame
			energy, bar := vector.Dot(frame, frame), int32(farthest)
			for j, dot := range dots[i*len(c.rows):][:len(c.rows)] {
				squares := energy + energies[j] - 2*dot
				if squares >= bar {
					continue
				}
				nearest[picture] = withNeighbour(nearest[picture], neighbour{c.rows[j], squares})
				if len(nearest[picture]) == nearestEach {
					bar = nearest[picture][nearestEach-1].squares + 1
				}
			}
		}
	}
}

// withNeighbour keeps the nearest in order, once each.
func withNeighbour(nearest []neighbour, n neighbour) []neighbour {
	at, known := slices.BinarySearchFunc(nearest, n, neighbour.compare)
	if known || at == nearestEach {
		return nearest
	}
	nearest = slices.Insert(nearest, at, n)
	return nearest[:min(len(nearest), nearestEach)]
}
