package inverted

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/quantiser"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
)

// listInfo is a list's line in the directory, which is the model and then these lines.
type listInfo struct {
	Object uint32 // among those of postings
	Offset uint32
	Rows   uint32
	Gain   int32
}

const (
	listInfoBytes = 16
	positionBytes = 4
)

var le = binary.LittleEndian

// alongCentre turns a query's dot product with the centre into that with gain × centre.
func (info listInfo) alongCentre(centreDot int32) int {
	return int(centreDot) * int(info.Gain) / wholeGain
}

// layout is where the parts of a list begin, after its codes, and where it ends.
type layout struct{ positions, vectors, end int }

func (m model) layoutOf(rows int) (l layout) {
	l.positions = m.codebook.CodeBytes(rows)
	l.vectors = l.positions + rows*positionBytes
	l.end = l.vectors + rows*m.centres.Dims
	return l
}

// storedLists names the objects of a layer's lists.
type storedLists struct {
	objects  []index.Ref
	cacheKey string
}

func newStoredLists(collection string, objects []index.Ref) storedLists {
	return storedLists{objects, "lists " + document.Sum(fmt.Append(nil, collection, objects))[:24]}
}

// layerLists is the lists of one layer, opened for searching.
type layerLists struct {
	model
	index    index.Index
	postings []index.Ref
	infos    []listInfo
	size     int // the number of vectors

	meanCentre []byte
	separation separation

	// fitCache says that the cache has room for all the vectors. If not, it keeps only codes.
	fitCache               bool
	codeSlots, vectorSlots []cache.Slot[postings] // for each list
	wasScored              []atomic.Bool          // whether some query has wanted one of a list's vectors
	queries                atomic.Uint64          // counts the single ones
}

func (s storedLists) open(ctx context.Context, x index.Index, dims int) (*layerLists, error) {
	return index.CachedByWeight(ctx, x, s.cacheKey, func() (*layerLists, int64, error) {
		data, err := x.ReadData(ctx, s.objects[0])
		if err != nil {
			return nil, 0, err
		}
		count := (len(data) - quantiser.Words*dims) / (dims + listInfoBytes)
		modelBytes := (quantiser.Words + count) * dims
		l := &layerLists{model: parseModel(data[:modelBytes], dims), index: x, postings: s.objects[1:], infos: make([]listInfo, count)}
		if _, err := binary.Decode(data[modelBytes:], le, l.infos); err != nil {
			return nil, 0, err
		}
		for _, info := range l.infos {
			if int(info.Object) >= len(l.postings) {
				return nil, 0, &document.DamagedError{Key: s.objects[0].SHA256, Cause: "it names postings that the manifest lacks"}
			}
			l.size += int(info.Rows)
		}
		l.codeSlots = make([]cache.Slot[postings], count)
		l.vectorSlots = make([]cache.Slot[postings], count)
		l.wasScored = make([]atomic.Bool, count)
		l.meanCentre = meanOf(l.centres.Rows, dims)
		l.separation = l.measureSeparation()
		l.fitCache = int64(l.layoutOf(l.size).end) < x.Slots().Capacity()*7/8 // keys need some room too
		const slotBytes, flagBytes = 16, 4
		return l, int64(len(data) + count*(listInfoBytes+2*slotBytes+flagBytes)), nil
	})
}

func meanOf(rows []byte, dims int) []byte {
	count, sums := len(rows)/dims, make([]int, dims)
	for ; len(rows) > 0; rows = rows[dims:] {
		for d := range sums {
			sums[d] += int(int8(rows[d]))
		}
	}
	mean := make([]byte, dims)
	for d, sum := range sums {
		mean[d] = byte(sum / count)
	}
	return mean
}
