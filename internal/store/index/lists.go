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

// List is the postings of one inverted list. Each is an image's position in its layer and a word's code, in four bytes each.
type List []byte

// Len is the number of postings.
func (l List) Len() int { return len(l) / postingBytes }

// Code is that of the i-th posting.
func (l List) Code(i int) uint32 { return le.Uint32(l[i*postingBytes+4:]) }

// Position is that of the i-th posting's image. Snapshot.RowOf takes it.
func (l List) Position(i int) int { return int(le.Uint32(l[i*postingBytes:])) }

// Part returns the postings from ≤ i < to.
func (l List) Part(from, to int) List { return l[from*postingBytes : to*postingBytes] }

// Place returns where a code belongs in a long list.
func (l List) Place(code uint32) int {
	at := 0
	for length := l.Len(); length > 1; length -= length / 2 {
		// This does not branch, since the processor could never guess which way.
		isBelow := int((int64(l.Code(at+length/2)) - int64(code)) >> 63)
		at += length / 2 & isBelow
	}
	return at
}

// Lists is one range of one layer's inverted lists, joined from the postings of its segments.
type Lists struct {
	filled       [listsPerRange / 64]uint64 // a bit for each list that has postings
	filledBefore [listsPerRange / 64]uint16 // how many bits the earlier words have
	starts       []uint32                   // of each filled list, and then the end
	postings     List
}

// Of returns a list of the range, which the caller may not change.
func (l *Lists) Of(list uint32) List {
	within := uint16(list)
	if l.filled[within/64]>>(within%64)&1 == 0 {
		return nil
	}
	return l.numbered(l.numberOf(within))
}

// numberOf counts the filled lists before one.
func (l *Lists) numberOf(list uint16) int {
	return int(l.filledBefore[list/64]) + bits.OnesCount64(l.filled[list/64]&(1<<(list%64)-1))
}

func (l *Lists) numbered(number int) List {
	return l.postings.Part(int(l.starts[number]), int(l.starts[number+1]))
}

// countFilled makes filledBefore, and room for starts.
func (l *Lists) countFilled() {
	count := 0
	for i, word := range &l.filled {
		l.filledBefore[i] = uint16(count)
		count += bits.OnesCount64(word)
	}
	l.starts = make([]uint32, count+1)
}

func (l *Lists) size() int64 { return int64(10*len(l.filled) + 4*len(l.starts) + len(l.postings)) }

// EncodeLists is for a job to join each range once, where many of its parts read it.
func EncodeLists(layers []*Lists) (data []byte) {
	for _, l := range layers {
		for _, word := range &l.filled {
			data = le.AppendUint64(data, word)
		}
		for _, start := range l.starts {
			data = le.AppendUint32(data, start)
		}
		data = append(data, l.postings...)
	}
	return data
}

// DecodeLists takes what EncodeLists returned, which the caller has checked. The lists share its memory.
func DecodeLists(data []byte) (layers []*Lists) {
	for len(data) > 0 {
		l := &Lists{}
		for i := range l.filled {
			l.filled[i] = le.Uint64(data[8*i:])
		}
		data = data[8*len(l.filled):]
		l.countFilled()
		for i := range l.starts {
			l.starts[i] = le.Uint32(data[4*i:])
		}
		data = data[4*len(l.starts):]
		l.postings = List(data).Part(0, int(l.starts[len(l.starts)-1]))
		data = data[len(l.postings):]
		layers = append(layers, l)
	}
	return layers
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

// Read returns a range of the lists of each layer.
func (r ListReader) Read(ctx context.Context, listRange int) ([]*Lists, error) {
	layers := make([]*Lists, len(r.names))
	err := inParallel(ctx, len(layers), func(ctx context.Context, layer int) (err error) {
		layers[layer], err = CachedByWeight(ctx, r.snapshot.index, r.names[layer]+strconv.Itoa(listRange), func() (*Lists, int64, error) {
			return r.join(ctx, r.snapshot.stack[layer], listRange)
		})
		return err
	})
	return layers, err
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
	l.countFilled()
	filled := len(l.starts) - 1
	for _, data := range segments {
		for ; len(data) >= postingBytes; data = data[postingBytes:] {
			l.starts[l.numberOf(postingAt(data).list())+1]++
		}
	}
	for number := range filled {
		l.starts[number+1] += l.starts[number]
	}

	l.postings = make(List, postingBytes*int(l.starts[filled]))
	next := slices.Clone(l.starts)
	for i, data := range segments {
		for ; len(data) >= postingBytes; data = data[postingBytes:] {
			stored := postingAt(data)
			number := l.numberOf(stored.list())
			le.PutUint64(l.postings[postingBytes*int(next[number]):], uint64(stored.code())<<32|uint64(int(positions[i])+stored.row()))
			next[number]++
		}
	}
	var unsorted List
	for number := range filled {
		if list := l.numbered(number); list.Len() > LongList {
			unsorted = append(unsorted[:0], list...)
			sortByFirstBits(list, unsorted)
		}
	}
	return l
}

// sortByFirstBits is a counting sort by as many bits of the codes as leave a few postings for each value.
func sortByFirstBits(sorted, list List) {
	const mostBits = 12
	width := min(bits.Len(uint(list.Len()))-2, mostBits)
	next := make([]int, 1<<width+1)
	for i := range list.Len() {
		next[list.Code(i)>>(32-width)+1]++
	}
	for value := 1; value < len(next); value++ {
		next[value] += next[value-1]
	}
	for i := range list.Len() {
		value := list.Code(i) >> (32 - width)
		le.PutUint64(sorted[postingBytes*next[value]:], le.Uint64(list[postingBytes*i:]))
		next[value]++
	}
}
