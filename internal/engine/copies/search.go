package copies

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// Lookups are sorted into buckets of neighbouring lists.
	bucketsPerRange = 16
	buckets         = bucketsPerRange * index.ListRanges
	listsPerBucket  = fingerprint.Lists / buckets
)

// Search looks for up to 65,536 pictures in one pass over a snapshot's inverted lists, of
// which it holds only a few ranges at a time. It is not safe for concurrent use.
type Search struct {
	// ReadLists returns a range of the lists of each layer. It may be replaced by a quicker way to the same.
	ReadLists func(ctx context.Context, listRange int) ([]*index.Lists, error)

	snapshot *index.Snapshot
	eligible func(row int) bool

	lookups  [buckets][]bucketedLookup
	pictures []searched
	crowds   map[uint32]*crowd // by list

	added       []fingerprint.Lookup // of one picture
	sorted      []bucketedLookup     // of one bucket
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
	return &Search{ReadLists: snapshot.ListReader(measure.Fingerprints).Read, snapshot: snapshot, eligible: eligible, crowds: map[uint32]*crowd{}}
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
	if err := s.lookUpAll(ctx); err != nil {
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

func (s *Search) lookUpAll(ctx context.Context) error {
	var wanted []int
	for bucket, lookups := range &s.lookups {
		if len(lookups) > 0 {
			wanted = append(wanted, bucket/bucketsPerRange)
		}
	}
	const (
		rangeBytesPerImage = 15
		bytesAtOnce        = 32 << 20
	)
	atOnce := min(max(bytesAtOnce/(rangeBytesPerImage*s.snapshot.Len()+1), 1), 16)
	for ranges := range slices.Chunk(slices.Compact(wanted), atOnce) {
		layers := make([][]*index.Lists, len(ranges))
		var group errgroup.Group
		for i, listRange := range ranges {
			group.Go(func() (err error) {
				layers[i], err = s.ReadLists(ctx, listRange)
				return err
			})
		}
		if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
			return err
		}
		for i, listRange := range ranges {
			for bucket := range bucketsPerRange {
				s.lookUpBucket(listRange*bucketsPerRange+bucket, layers[i])
			}
		}
	}
	return nil
}

func (s *Search) lookUpBucket(bucket int, layers []*index.Lists) {
	pieces := make([]index.List, len(layers))
	for _, l := range s.inOrder(s.lookups[bucket]) {
		word := fingerprint.Word{List: uint32(bucket*listsPerBucket) + uint32(l.listInBucket), Code: l.code}
		length := 0
		for layer, lists := range layers {
			pieces[layer] = lists.Of(word.List)
			length += pieces[layer].Len()
		}
		if length > 0 {
			s.vote(int(l.picture), fingerprint.Lookup{Word: word, Trust: l.trust}, pieces, length)
		}
	}
	s.lookups[bucket] = nil
}

// inOrder sorts the lookups of a full bucket by their lists, since memory is read far quicker in order.
func (s *Search) inOrder(lookups []bucketedLookup) []bucketedLookup {
	if len(lookups) < listsPerBucket/4 {
		return lookups
	}
	var next [listsPerBucket + 1]int32
	for _, l := range lookups {
		next[l.listInBucket+1]++
	}
	for list := range listsPerBucket {
		next[list+1] += next[list]
	}
	s.sorted = slices.Grow(s.sorted[:0], len(lookups))[:len(lookups)]
	for _, l := range lookups {
		s.sorted[next[l.listInBucket]] = l
		next[l.listInBucket]++
	}
	return s.sorted
}

// RowsLike returns, in order, the eligible rows whose digests begin as the given one does.
func (s *Search) RowsLike(ctx context.Context, digest index.Digest) (rows []int, _ error) {
	word := wordOf(digest)
	layers, err := s.ReadLists(ctx, word.Range())
	if err != nil {
		return nil, err
	}
	for layer, lists := range layers {
		list := lists.Of(word.List)
		for i := range list.Len() {
			if list.Code(i) != word.Code {
				continue
			}
			if row, ok := s.eligibleRow(layer, list.Position(i)); ok {
				rows = append(rows, row)
			}
		}
	}
	slices.Sort(rows)
	return rows, nil
}
