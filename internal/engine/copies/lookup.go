package copies

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// rangesAtOnce is how many ranges of the lists are fetched and held together.
	rangesAtOnce = 2

	// Lookups are sorted into buckets of neighbouring lists, which fit in the processor's cache.
	bucketsPerRange = 16
	buckets         = bucketsPerRange * index.ListRanges
	listsPerBucket  = fingerprint.Lists / buckets
)

// Search looks for up to 65,536 pictures in one pass over a snapshot's inverted lists, of
// which it holds only a few ranges at a time. It is not safe for concurrent use.
type Search struct {
	snapshot *index.Snapshot
	lists    index.ListReader
	eligible func(row int) bool

	lookups  [buckets][]bucketedLookup
	pictures []searched
	crowds   map[uint32]*crowd // by list

	added       []fingerprint.Lookup // of one picture
	codes, rows []uint32             // of the postings that are near one lookup
}

// searched is a picture that is looked for.
type searched struct {
	frame []byte
	votes []fingerprint.Vote
}

// bucketedLookup is a lookup and its picture in 12 bytes, since there are millions.
type bucketedLookup struct {
	code, trust           uint32
	listInBucket, picture uint16
}

// NewSearch returns a search among the eligible rows.
func NewSearch(snapshot *index.Snapshot, eligible func(row int) bool) *Search {
	return &Search{snapshot: snapshot, lists: snapshot.ListReader(measure.Fingerprints), eligible: eligible, crowds: map[uint32]*crowd{}}
}

// Reserve makes room for the usual lookups of some pictures.
func (s *Search) Reserve(pictures int) {
	const lookupsEach = 1280
	for i := range s.lookups {
		s.lookups[i] = slices.Grow(s.lookups[i], pictures*lookupsEach/buckets)
	}
}

// Add takes one more picture. One that is nil finds nothing.
func (s *Search) Add(f *fingerprint.Fingerprint, reach fingerprint.Reach) {
	picture := uint16(len(s.pictures))
	if f == nil {
		s.pictures = append(s.pictures, searched{})
		return
	}
	s.pictures = append(s.pictures, searched{frame: f.Frame()})
	s.added = f.AppendLookups(s.added[:0], reach)
	for _, l := range s.added {
		bucket := &s.lookups[l.List/listsPerBucket]
		*bucket = append(*bucket, bucketedLookup{code: l.Code, trust: l.Trust, listInBucket: uint16(l.List % listsPerBucket), picture: picture})
	}
}

// Candidates ends the search. For each picture, it returns up to count rows with at least the
// given evidence, the best first. Before those come its nearest in any crowd that it belongs to.
func (s *Search) Candidates(ctx context.Context, count, leastEvidence int) ([][]fingerprint.Candidate, error) {
	if err := s.readLists(ctx); err != nil {
		return nil, err
	}
	candidates, err := s.nearestInCrowds(ctx)
	if err != nil {
		return nil, err
	}
	for i, picture := range s.pictures {
		candidates[i] = append(candidates[i], fingerprint.Candidates(picture.votes, count, leastEvidence)...)
	}
	return candidates, nil
}

func (s *Search) readLists(ctx context.Context) error {
	var wanted []int
	for bucket, lookups := range &s.lookups {
		if len(lookups) > 0 {
			wanted = append(wanted, bucket/bucketsPerRange)
		}
	}
	for ranges := range slices.Chunk(slices.Compact(wanted), rangesAtOnce) {
		lists, err := s.lists.Read(ctx, ranges)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, r := range ranges {
			for bucket := r * bucketsPerRange; bucket < (r+1)*bucketsPerRange; bucket++ {
				s.lookUpBucket(bucket, lists[i])
			}
		}
	}
	return nil
}

func (s *Search) lookUpBucket(bucket int, layers []*index.Lists) {
	pieces := make([][]index.Posting, len(layers))
	for _, l := range s.lookups[bucket] {
		word := fingerprint.Word{List: uint32(bucket*listsPerBucket) + uint32(l.listInBucket), Code: l.code}
		length := 0
		for layer, lists := range layers {
			pieces[layer] = lists.Of(word.List)
			length += len(pieces[layer])
		}
		if length > 0 {
			s.vote(int(l.picture), fingerprint.Lookup{Word: word, Trust: l.trust}, pieces, length)
		}
	}
	s.lookups[bucket] = nil
}

// vote takes the lookup's list, in a piece for each layer, and its whole length.
func (s *Search) vote(picture int, lookup fingerprint.Lookup, pieces [][]index.Posting, length int) {
	s.codes = s.codes[:0]
	s.rows = s.rows[:0]
	radius := lookup.Radius(length)
	for layer, piece := range pieces {
		length -= s.gather(lookup, radius, layer, piece)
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
func (s *Search) gather(lookup fingerprint.Lookup, radius, layer int, list []index.Posting) (passedOver int) {
	from, to := 0, len(list)
	if len(list) > index.LongList {
		at, _ := slices.BinarySearch(list, index.FirstPosting(lookup.Code))
		from = max(at-index.LongList/2, 0)
		to = min(at+index.LongList/2, len(list))
	}
	passedOver = s.keepNear(lookup, radius, layer, list[from:to])
	for more := passedOver; more > 0; passedOver += more {
		before, after := list[max(from-more, 0):from], list[to:min(to+more, len(list))]
		from -= len(before)
		to += len(after)
		more = s.keepNear(lookup, radius, layer, before) + s.keepNear(lookup, radius, layer, after)
	}
	return passedOver
}

func (s *Search) keepNear(lookup fingerprint.Lookup, radius, layer int, postings []index.Posting) (passedOver int) {
	for {
		at := firstNear(lookup, radius, postings)
		if at == len(postings) {
			return passedOver
		}
		if row, ok := s.eligibleRow(layer, postings[at]); ok {
			s.codes = append(s.codes, postings[at].Code())
			s.rows = append(s.rows, uint32(row))
		} else {
			passedOver++
		}
		postings = postings[at+1:]
	}
}

// firstNear is where a search spends its time, and so calls nothing. It returns the length if none is near.
func firstNear(lookup fingerprint.Lookup, radius int, postings []index.Posting) int {
	for at, posting := range postings {
		if lookup.Distance(posting.Code()) <= radius {
			return at
		}
	}
	return len(postings)
}

func (s *Search) eligibleRow(layer int, posting index.Posting) (row int, ok bool) {
	row, live := s.snapshot.RowOf(layer, posting.Position())
	return row, live && s.eligible(row)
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
			if row, ok := s.eligibleRow(layer, posting); ok {
				rows = append(rows, row)
			}
		}
	}
	slices.Sort(rows)
	return rows, nil
}
