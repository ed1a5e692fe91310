package index

import (
	"context"
	"math/bits"
	"slices"
	"strconv"

	"github.com/nearset-search/nearset/internal/store/document"
)

// LongList is the length above which a list is in the order of its codes' first bits.
const LongList = 64

// Posting is a word's code in its upper half, and its image's position in the layer in its lower.
type Posting uint64

// FirstPosting is below every other posting that has the code.
func FirstPosting(code uint32) Posting { return Posting(code) << 32 }

// Code is the word's.
func (p Posting) Code() uint32 { return uint32(p >> 32) }

// Position is the image's in its layer. Snapshot.RowOf takes it.
func (p Posting) Position() int { return int(uint32(p)) }

// Lists is one range of one layer's inverted lists, joined from the postings of its segments.
type Lists struct {
	filled       [listsPerRange / 64]uint64 // a bit for each list that has postings
	filledBefore [listsPerRange / 64]uint16 // how many bits the earlier words have
	starts       []uint32                   // of each filled list, and then the end
	postings     []Posting
}

// Of returns the postings of a list of the range, which the caller may not change.
func (l *Lists) Of(list uint32) []Posting {
	within := uint16(list)
	if l.filled[within/64]>>(within%64)&1 == 0 {
		return nil
	}
	number := l.numberOf(within)
	return l.postings[l.starts[number]:l.starts[number+1]]
}

// numberOf counts the filled lists before one.
func (l *Lists) numberOf(list uint16) int {
	return int(l.filledBefore[list/64]) + bits.OnesCount64(l.filled[list/64]&(1<<(list%64)-1))
}

func (l *Lists) size() int64 {
	return int64(10*len(l.filled) + 4*len(l.starts) + postingBytes*len(l.postings))
}

// ListReader reads the inverted lists that a snapshot has for one column.
type ListReader struct {
	snapshot *Snapshot
	column   string
	names    []string // by layer; they change with its postings
}

// ListReader reads nothing yet.
func (s *Snapshot) ListReader(column Column) ListReader {
	r := ListReader{snapshot: s, column: column.ID}
	for _, layer := range s.stack {
		name := []byte(column.ID)
		for _, segment := range layer.segments {
			name = le.AppendUint32(name, uint32(segment.Rows))
			if segment.Postings != nil {
				name = append(name, segment.Postings.SHA256...)
			}
		}
		r.names = append(r.names, "lists "+document.Sum(name))
	}
	return r
}

// Read returns the lists of some ranges: for each of those, the lists of each layer.
func (r ListReader) Read(ctx context.Context, ranges []int) ([][]*Lists, error) {
	layers := len(r.names)
	all := make([]*Lists, len(ranges)*layers)
	err := inParallel(ctx, len(all), func(ctx context.Context, i int) (err error) {
		listRange, layer := ranges[i/layers], i%layers
		all[i], err = CachedByWeight(ctx, r.snapshot.index, r.names[layer]+strconv.Itoa(listRange), func() (*Lists, int64, error) {
			return r.join(ctx, r.snapshot.stack[layer], listRange)
		})
		return err
	})
	byRange := make([][]*Lists, len(ranges))
	for i := range byRange {
		byRange[i] = all[i*layers:][:layers]
	}
	return byRange, err
}

func (r ListReader) join(ctx context.Context, layer *placedLayer, listRange int) (*Lists, int64, error) {
	stored := make([][]byte, len(layer.segments))
	err := inParallel(ctx, len(stored), func(ctx context.Context, i int) (err error) {
		if postings := layer.segments[i].Postings; postings != nil && postings.Column == r.column {
			stored[i], err = r.snapshot.index.readPostings(ctx, postings, listRange)
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	lists := sortIntoLists(stored, layer.starts)
	return lists, lists.size(), nil
}

// sortIntoLists is a counting sort of the postings of segments that start at the given positions.
func sortIntoLists(segments [][]byte, positions []uint32) *Lists {
	l := &Lists{}
	for _, data := range segments {
		for ; len(data) >= postingBytes; data = data[postingBytes:] {
			list := postingAt(data).list()
			l.filled[list/64] |= 1 << (list % 64)
		}
	}
	filled := 0
	for i, word := range &l.filled {
		l.filledBefore[i] = uint16(filled)
		filled += bits.OnesCount64(word)
	}

	l.starts = make([]uint32, filled+1)
	for _, data := range segments {
		for ; len(data) >= postingBytes; data = data[postingBytes:] {
			l.starts[l.numberOf(postingAt(data).list())+1]++
		}
	}
	for number := range filled {
		l.starts[number+1] += l.starts[number]
	}

	l.postings = make([]Posting, l.starts[filled])
	next := slices.Clone(l.starts)
	for i, data := range segments {
		for ; len(data) >= postingBytes; data = data[postingBytes:] {
			stored := postingAt(data)
			number := l.numberOf(stored.list())
			l.postings[next[number]] = FirstPosting(stored.code()) | Posting(int(positions[i])+stored.row())
			next[number]++
		}
	}
	var unsorted []Posting
	for number := range filled {
		if list := l.postings[l.starts[number]:l.starts[number+1]]; len(list) > LongList {
			unsorted = append(unsorted[:0], list...)
			sortByFirstBits(list, unsorted)
		}
	}
	return l
}

// sortByFirstBits is a counting sort by as many bits as leave a few postings for each value.
func sortByFirstBits(sorted, postings []Posting) {
	const mostBits = 12
	width := min(bits.Len(uint(len(postings)))-2, mostBits)
	shift := uint(64-width) % 64
	next := make([]uint32, 1<<width+1)
	for _, p := range postings {
		next[p>>shift+1]++
	}
	for value := 1; value < len(next); value++ {
		next[value] += next[value-1]
	}
	for _, p := range postings {
		sorted[next[p>>shift]] = p
		next[p>>shift]++
	}
}
