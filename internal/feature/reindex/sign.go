package reindex

import (
	"context"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const signPart runner.PartType[signInput, signOutput] = "nearset:index:sign"

var objectsSigned = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "nearset_objects_total",
	Help: "Objects of sources that this worker has indexed or skipped.",
}, []string{"outcome"})

type signInput struct {
	Collection string          `json:"collection"`
	Source     string          `json:"source"`
	Images     []item          `json:"images"`
	Columns    []index.Column  `json:"columns"`
	Segments   []index.Segment `json:"segments,omitempty"`  // those that the items refer to
	Full       bool            `json:"full,omitempty"`      // sign again whatever can be read
	Forgotten  int             `json:"forgotten,omitempty"` // how many contents may not be indexed
}

// item is an object that needs a new row.
type item struct {
	source.Object

	// ID is the image's if its content is new.
	ID index.ID `json:"id"`

	// Before is the row that its key had, and MovedFrom the row that it had under another.
	Before    *storedAt `json:"before,omitempty"`
	MovedFrom *storedAt `json:"moved_from,omitempty"`

	// Same says that the listed version is known to have the content of that earlier row.
	Same bool `json:"same,omitempty"`

	// Presumed says that only its size and time speak for that, so it is read before anything is removed by it.
	Presumed bool `json:"presumed,omitempty"`

	// Misnamed says that Key stands for one that is not text, and cannot be fetched.
	Misnamed bool `json:"misnamed,omitempty"`
}

// storedAt is a row of one of a signInput's Segments.
type storedAt struct {
	Segment int `json:"segment"`
	Row     int `json:"row"`
}

// outcome is what became of an item.
type outcome string

const (
	indexed   outcome = "indexed"
	unchanged outcome = "unchanged"
	moved     outcome = "moved"
	unread    outcome = "unread" // it stays, but could not be read for a signature that it needs
	skipped   outcome = "skipped"
	denied    outcome = "denied" // skipped, because it cannot be read
	forgotten outcome = "forgotten"
)

type signOutput struct {
	Outcomes map[outcome]int `json:"outcomes"`
	Segment  index.Segment   `json:"segment"` // with no rows if there are none
}

func (h handlers) sign(ctx context.Context, input signInput) (output signOutput, err error) {
	x := h.Indexes.Of(input.Collection)
	s, err := h.newSigner(ctx, x, input)
	if err != nil {
		return output, err
	}
	earlier, err := earlierRows(ctx, x, input)
	if err != nil {
		return output, err
	}
	rows := make([]index.Row, len(input.Images))
	outcomes := make([]outcome, len(rows))
	err = s.images.Each(ctx, len(rows), func(ctx context.Context, i int) (err error) {
		rows[i], outcomes[i], err = s.row(ctx, input.Images[i], earlier[i])
		return err
	})
	if err != nil {
		return output, err
	}
	output.Outcomes = map[outcome]int{}
	for _, result := range outcomes {
		output.Outcomes[result]++
	}
	objectsSigned.WithLabelValues("indexed").Add(float64(output.Outcomes[indexed]))
	objectsSigned.WithLabelValues("skipped").Add(float64(output.Outcomes[skipped] + output.Outcomes[denied]))

	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Key == "" })
	if len(rows) > 0 {
		output.Segment, err = x.WriteSegment(ctx, index.IDs(input.Columns), rows)
	}
	return output, err
}

// earlierRows returns for each item the row that it takes values over from, which is Removed
// if there is none. An image that is moved onto a key keeps the key's attributes if it has none.
func earlierRows(ctx context.Context, x index.Index, input signInput) ([]index.Row, error) {
	var locations []index.Location
	var owners []int
	for i, listed := range input.Images {
		for _, at := range []*storedAt{listed.Before, listed.MovedFrom} {
			if at != nil {
				locations = append(locations, index.Location{Segment: &input.Segments[at.Segment], Row: at.Row})
				owners = append(owners, i)
			}
		}
	}
	stored, err := x.ReadRows(ctx, locations, index.IDs(input.Columns))
	if err != nil {
		return nil, err
	}
	none := index.Row{Entry: index.Entry{State: index.Removed}, Signatures: make([][]byte, len(input.Columns))}
	earlier := slices.Repeat([]index.Row{none}, len(input.Images))
	for i, row := range stored {
		for c, column := range input.Columns {
			if column.Given == index.GivenToKey && len(row.Signatures[c]) == 0 {
				row.Signatures[c] = earlier[owners[i]].Signatures[c]
			}
		}
		earlier[owners[i]] = row
	}
	return earlier, nil
}
