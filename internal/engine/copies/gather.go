package copies

import (
	"math/bits"

	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
)

// vote takes the lookup's list, in a piece for each layer, and its whole length.
func (s *Search) vote(picture int, lookup fingerprint.Lookup, pieces []index.List, length int) {
	radius := lookup.Radius(length)
	if radius < 0 {
		return
	}
	s.codes = s.codes[:0]
	s.rows = s.rows[:0]
	for layer, piece := range pieces {
		passedOver := s.gather(lookup, radius, layer, piece)
		length -= passedOver
	}
	if len(s.codes) == 0 {
		return
	}
	s.pictures[picture].votes = fingerprint.AppendVotes(s.pictures[picture].votes, lookup, s.codes, s.rows, length)
	if lookup.IsOfUprightPicture() && isCrowded(lookup, s.codes) {
		s.joinCrowd(picture, lookup.List, pieces)
	}
}

// gather keeps the postings that are near a lookup. It reads a long list only around the lookup's own
// code, where they are likeliest to be. Near ones that are not eligible are passed over and
// counted, and as many more are read, so that no crowd of them can hide one that is.
func (s *Search) gather(lookup fingerprint.Lookup, radius, layer int, list index.List) (passedOver int) {
	from, to := 0, list.Len()
	if to > index.LongList {
		at := list.Place(lookup.Code)
		from = max(at-index.LongList/2, 0)
		to = min(at+index.LongList/2, to)
	}
	passedOver = s.keepNear(lookup, radius, layer, list.Part(from, to))
	for more := passedOver; more > 0; passedOver += more {
		before, after := list.Part(max(from-more, 0), from), list.Part(to, min(to+more, list.Len()))
		from -= before.Len()
		to += after.Len()
		more = s.keepNear(lookup, radius, layer, before) + s.keepNear(lookup, radius, layer, after)
	}
	return passedOver
}

func (s *Search) keepNear(lookup fingerprint.Lookup, radius, layer int, postings index.List) (passedOver int) {
	for from := 0; from < postings.Len(); from += fingerprint.NearAtOnce {
		some := postings.Part(from, min(from+fingerprint.NearAtOnce, postings.Len()))
		for near := lookup.Near(some, radius); near != 0; near &= near - 1 {
			i := bits.TrailingZeros64(near)
			if row, ok := s.eligibleRow(layer, some.Position(i)); ok {
				s.codes = append(s.codes, some.Code(i))
				s.rows = append(s.rows, uint32(row))
			} else {
				passedOver++
			}
		}
	}
	return passedOver
}

func (s *Search) eligibleRow(layer, position int) (row int, ok bool) {
	row, live := s.snapshot.RowOf(layer, position)
	return row, live && s.eligible(row)
}
