package copies

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
)

// rangesAtOnce is how many ranges of the lists are fetched and held together.
const rangesAtOnce = 4

// Search looks for many pictures in one pass over a snapshot's inverted lists, of
// which it holds only a few ranges at a time. It is not safe for concurrent use.
type Search struct {
	snapshot *index.Snapshot
	lists    index.ListReader
	eligible func(row int) bool

	lookups [index.ListRanges][]lookup
	votes   [][]fingerprint.Vote // by picture

	codes, rows []uint32 // of the postings that are near one lookup
}

type lookup struct {
	fingerprint.Word
	picture int32
}

// NewSearch returns a search among the eligible rows.
func NewSearch(snapshot *index.Snapshot, eligible func(row int) bool) *Search {
	return &Search{snapshot: snapshot, lists: snapshot.ListReader(measure.Fingerprints), eligible: eligible}
}

// Add takes the lookups of one more picture.
func (s *Search) Add(words []fingerprint.Word) {
	for _, word := range words {
		r := index.Word(word).Range()
		s.lookups[r] = append(s.lookups[r], lookup{word, int32(len(s.votes))})
	}
	s.votes = append(s.votes, nil)
}

// Candidates ends the search. For each picture, it returns up to count rows with at least the given evidence, the best first.
func (s *Search) Candidates(ctx context.Context, count, leastEvidence int) ([][]fingerprint.Candidate, error) {
	var wanted []int
	for r, lookups := range &s.lookups {
		if len(lookups) > 0 {
			wanted = append(wanted, r)
		}
	}
	for ranges := range slices.Chunk(wanted, rangesAtOnce) {
		lists, err := s.lists.Read(ctx, ranges)
		if err != nil {
			return nil, err
		}
		for i, r := range ranges {
			for _, l := range s.lookups[r] {
				s.vote(l, lists[i])
			}
			s.lookups[r] = nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	candidates := make([][]fingerprint.Candidate, len(s.votes))
	for picture, votes := range s.votes {
		candidates[picture] = fingerprint.Candidates(votes, count, leastEvidence)
	}
	return candidates, nil
}

// vote reads a long list only around the lookup's own code, where the nearest codes are likeliest to be.
func (s *Search) vote(l lookup, layers []*index.Lists) {
	s.codes, s.rows = s.codes[:0], s.rows[:0]
	for layer, lists := range layers {
		list := lists.Of(l.List)
		if len(list) <= index.LongList {
			s.gather(l.Word, layer, list, 0, 1, len(list))
			continue
		}
		at, _ := slices.BinarySearch(list, index.FirstPosting(l.Code))
		s.gather(l.Word, layer, list, at, 1, index.LongList/2)
		s.gather(l.Word, layer, list, at-1, -1, index.LongList/2)
	}
	if len(s.codes) > 0 {
		s.votes[l.picture] = fingerprint.AppendVotes(s.votes[l.picture], l.Word, s.codes, s.rows)
	}
}

// gather steps through count postings of a list, and keeps those that are near a word. The
// near ones that are not eligible do not count, so that no crowd of them can hide one that is.
func (s *Search) gather(word fingerprint.Word, layer int, list []index.Posting, at, step, count int) {
	for ; count > 0 && at >= 0 && at < len(list); at += step {
		posting := list[at]
		if word.IsNear(posting.Code()) {
			row, live := s.snapshot.RowOf(layer, posting.Position())
			if !live || !s.eligible(row) {
				continue
			}
			s.codes = append(s.codes, posting.Code())
			s.rows = append(s.rows, uint32(row))
		}
		count--
	}
}

// RowsLike returns, in order, the eligible rows whose digests begin as the given one does.
func (s *Search) RowsLike(ctx context.Context, digest index.Digest) (rows []int, _ error) {
	word := wordOf(digest)
	lists, err := s.lists.Read(ctx, []int{word.Range()})
	if err != nil {
		return nil, err
	}
	for layer, ofLayer := range lists[0] {
		for _, posting := range ofLayer.Of(word.List) {
			if posting.Code() != word.Code {
				continue
			}
			if row, live := s.snapshot.RowOf(layer, posting.Position()); live && s.eligible(row) {
				rows = append(rows, row)
			}
		}
	}
	slices.Sort(rows)
	return rows, nil
}
