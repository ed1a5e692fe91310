// Package inverted keeps inverted lists of vectors: each large layer's vectors are
// clustered, and a query reads only the clusters that may hold its best matches.
// docs/lists.md specifies the search and the objects.
package inverted

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
)

// kind names the lists among a manifest's derived objects. Their first object is the
// directory, and the others hold the postings.
const kind = "inverted-lists"

// details is what a manifest says of one layer's lists. If there are no objects, lists
// were tried and did not pay.
type details struct {
	Source string `json:"source"` // a checksum of the blocks that they were made from
	tuning
}

// tuning is how a layer's lists are searched, and what that gave on a sample of its own vectors.
type tuning struct {
	Optimism float32 `json:"optimism"`
	Recall   float64 `json:"recall"`
	Share    float64 `json:"share"` // of the layer's vectors that a query read
}

// find returns what a manifest has for the present values of a layer's column.
func find(m index.Manifest, layer index.Layer, column string) (found index.Derived, d details, ok bool) {
	id := layer.ID()
	for _, derived := range m.Derived {
		if derived.Kind == kind && derived.Column == column && derived.Layer == id {
			return derived, d, json.Unmarshal(derived.Details, &d) == nil && d.Source == sourceSum(layer, column)
		}
	}
	return found, d, false
}

func sourceSum(layer index.Layer, column string) string {
	var sums []byte
	for _, segment := range layer {
		sums = append(sums, segment.Columns[column].SHA256...)
	}
	return document.Sum(sums)[:32]
}

// listInfo is a list's line in the directory.
type listInfo struct {
	Object uint32 // among those of postings
	Offset uint32
	Rows   uint32
	Radius float32 // the root mean square of its vectors' distances from its centre
}

const (
	listInfoBytes = 16
	positionBytes = 4
)

var le = binary.LittleEndian

// encodeDirectory returns the centres end to end, and then the lists' lines.
func encodeDirectory(centres []byte, infos []listInfo) ([]byte, error) {
	return binary.Append(slices.Clip(centres), le, infos)
}

// layerLists is the lists of one layer, opened for searching.
type layerLists struct {
	index    index.Index
	postings []index.Ref
	centres  kmeans.Centres
	energies []int32 // of the centres
	infos    []listInfo
	rows     int
}

func openLists(ctx context.Context, x index.Index, objects []index.Ref, dimensions int) (*layerLists, error) {
	key := fmt.Sprint("lists ", x.Collection(), objects)
	return index.CachedByWeight(ctx, x, document.Sum([]byte(key)), func() (*layerLists, int64, error) {
		data, err := x.ReadData(ctx, objects[0])
		if err != nil {
			return nil, 0, err
		}
		count := len(data) / (dimensions + listInfoBytes)
		l := &layerLists{index: x, postings: objects[1:], infos: make([]listInfo, count)}
		l.centres = kmeans.Centres{Rows: data[:count*dimensions], Dims: dimensions}
		if _, err := binary.Decode(data[count*dimensions:], le, l.infos); err != nil {
			return nil, 0, err
		}
		for i, info := range l.infos {
			if int(info.Object) >= len(l.postings) {
				return nil, 0, &document.DamagedError{Key: objects[0].SHA256, Cause: "it names postings that the manifest lacks"}
			}
			l.energies = append(l.energies, vector.Dot(l.centres.Row(i), l.centres.Row(i)))
			l.rows += int(info.Rows)
		}
		return l, int64(len(data) + count*2*listInfoBytes), nil
	})
}

// postings is a list's vectors end to end, and then the position of each in the layer.
type postings struct{ vectors, positions []byte }

func (p postings) position(i int) int { return int(le.Uint32(p.positions[i*positionBytes:])) }

func (l *layerLists) cacheKey(list int32) string {
	info := l.infos[list]
	return l.postings[info.Object].SHA256 + "+" + strconv.Itoa(int(info.Offset))
}

func (l *layerLists) read(ctx context.Context, list int32) (postings, error) {
	return index.CachedByWeight(ctx, l.index, l.cacheKey(list), func() (postings, int64, error) {
		info := l.infos[list]
		vectorBytes := int64(info.Rows) * int64(l.centres.Dims)
		data, err := l.index.FetchRange(ctx, l.postings[info.Object], int64(info.Offset), vectorBytes+int64(info.Rows)*positionBytes)
		if err != nil {
			return postings{}, 0, err
		}
		data = bytes.Clone(data) // which lets go of the rest of its pages
		return postings{data[:vectorBytes], data[vectorBytes:]}, int64(len(data)), nil
	})
}
