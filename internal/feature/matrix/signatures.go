package matrix

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

const signingRows = 128

// signing is some of a collection's images, to be signed with another's model. Its
// piece is each signature after its length.
type signing struct {
	intermediate.Folder
	Images images       `json:"images"`
	Rows   rank.Range   `json:"rows"`
	Owner  string       `json:"owner"`
	Column index.Column `json:"column"`
}

func (g Grid) signing(side images, from int) signing {
	return signing{g.Folder, side, rank.Range{From: from, To: min(from+signingRows, side.Count)}, g.Owner, g.Column}
}

func (e *Engine) measure(ctx context.Context, g Grid) (measure.Measure, error) {
	return measure.Of(ctx, e.resources.Indexes.Of(g.Owner), g.Column)
}

func (e *Engine) open(ctx context.Context, side images) (*index.Snapshot, error) {
	return e.resources.Indexes.Of(side.Collection).SnapshotAt(ctx, side.Manifest)
}

// signatures returns the grid's signatures for some of the images of one of its sides.
func (e *Engine) signatures(ctx context.Context, g Grid, side images, rows rank.Range) ([][]byte, error) {
	stored := make([][]byte, 0, rows.Len())
	if side.Unsigned {
		for from := rows.From - rows.From%signingRows; from < rows.To; from += signingRows {
			data, err := e.signed.Read(ctx, g.signing(side, from))
			if err != nil {
				return nil, err
			}
			for len(data) > 0 {
				end := 4 + binary.LittleEndian.Uint32(data)
				stored, data = append(stored, data[4:end:end]), data[end:]
			}
		}
		return stored[rows.From%signingRows:][:rows.Len()], nil
	}
	snapshot, err := e.open(ctx, side)
	if err != nil {
		return nil, err
	}
	stored = stored[:rows.Len()] // in which an image that has no signature stays nil
	for span, err := range snapshot.Signatures(ctx, g.Column, rows.From, rows.To) {
		if err != nil {
			return nil, err
		}
		for i := range span.Len() {
			stored[span.First+i-rows.From] = span.At(i)
		}
	}
	return stored, nil
}

func (e *Engine) bandSignatures(ctx context.Context, g Grid, band Band) (stored [][]byte, err error) {
	if band.Only == nil {
		return e.signatures(ctx, g, g.Rows, band.Range)
	}
	for _, row := range band.Only {
		one, err := e.signatures(ctx, g, g.Rows, rank.Range{From: row, To: row + 1})
		if err != nil {
			return nil, err
		}
		stored = append(stored, slices.Clone(one[0])) // which lets go of its block
	}
	return stored, nil
}

// signAgain has the workers make the signatures that a side's index lacks.
func (e *Engine) signAgain(ctx context.Context, run *runner.Run, g Grid) error {
	side := g.Rows
	if !side.Unsigned {
		side = g.Columns
	}
	if !side.Unsigned {
		return nil
	}
	var orders []intermediate.Order[signing]
	for _, rows := range split(side.Count, signingRows) {
		orders = append(orders, intermediate.Order[signing]{Input: g.signing(side, rows.From), Units: rows.Len()})
	}
	return e.signed.MakeAll(ctx, run, "signing "+side.Collection+" as "+g.Owner+" is signed", orders)
}

func (e *Engine) sign(ctx context.Context, input signing) ([]byte, error) {
	chosen, err := measure.Of(ctx, e.resources.Indexes.Of(input.Owner), input.Column)
	if err != nil {
		return nil, err
	}
	snapshot, err := e.open(ctx, input.Images)
	if err != nil {
		return nil, err
	}
	files, err := e.resources.Loader.Open(ctx, snapshot.Source)
	if err != nil {
		return nil, err
	}
	records := make([][]byte, input.Rows.Len())
	err = files.Each(ctx, len(records), func(ctx context.Context, i int) error {
		entry, err := snapshot.EntryAt(ctx, input.Rows.From+i)
		if err != nil {
			return err
		}
		signature, err := e.signFile(ctx, files, entry, chosen)
		if unusable, ok := errors.AsType[*source.Unusable](err); ok {
			return problem.Conflict("cannot sign %q with the model of %s: %s; reindex %s", entry.Key, input.Owner, unusable.Reason, input.Images.Collection)
		}
		records[i] = append(binary.LittleEndian.AppendUint32(nil, uint32(len(signature))), signature...)
		return err
	})
	return slices.Concat(records...), err
}

func (e *Engine) signFile(ctx context.Context, files source.Source, entry index.Entry, chosen measure.Measure) ([]byte, error) {
	scale := chosen.Scale()
	image, _, err := files.Load(ctx, source.Object{Key: entry.Key, Version: entry.Version, Size: entry.Size}, func([]byte) []picture.Scale { return []picture.Scale{scale} })
	if err != nil {
		return nil, err
	}
	if image.Digest != entry.Digest {
		return nil, &source.Unusable{Reason: "it has changed since it was indexed"}
	}
	return source.Isolate(ctx, e.resources.Loader, 0, func(ctx context.Context) ([]byte, error) {
		return method.SignOne(ctx, chosen, image.Pictures[scale])
	})
}
