// Package inverted keeps inverted lists of vectors: each large layer's vectors are
// clustered, and a query reads only the clusters that may hold its best matches, as short codes.
// docs/lists.md specifies the search and the objects.
package inverted

import (
	"encoding/json"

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
	Page routing `json:"page"`
	Deep routing `json:"deep"` // for a search past a page of matches

	// Stretch multiplies what a code gives, since rounding to words shrinks a residual.
	Stretch float64 `json:"stretch"`

	// Margin is how far an estimate may fall short, and its vector be scored exactly.
	Margin int `json:"margin"`

	// DeepMargin is the same for a deep search, more of whose matches lie near its last.
	DeepMargin int `json:"deep_margin"`

	Recall float64 `json:"recall"`
	Share  float64 `json:"share"` // of the layer's vectors that are in the lists that a query reads
}

// routing is which lists a search reads.
type routing struct {
	// Reach is how far a list's centre may fall short, and the list be read.
	Reach int `json:"reach"`

	// Low is a last match's dot product that few of the sample had less than. The reach says nothing below it.
	Low int `json:"low"`
}

// find returns what a manifest has for the present values of a layer's column.
func find(m index.Manifest, layer index.Layer, column string) (found index.Derived, d details, ok bool) {
	id := layer.ID()
	for _, derived := range m.Derived {
		if derived.Kind == kind && derived.Column == column && derived.Layer == id {
			err := json.Unmarshal(derived.Details, &d)
			return derived, d, err == nil && d.Source == sourceSum(layer, column)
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
