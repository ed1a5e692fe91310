package reindex

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

const signPart runner.PartType[signInput, signOutput] = "nearset:index:sign"

var objectsSigned = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "nearset_objects_total",
	Help: "Objects of sources that this worker has indexed or skipped.",
}, []string{"outcome"})

type signInput struct {
	Collection string         `json:"collection"`
	Source     string         `json:"source"`
	Images     []item         `json:"images"`
	Columns    []index.Column `json:"columns"`
	Added      []string       `json:"added_columns,omitempty"`
}

// item is an object to sign.
type item struct {
	source.Object

	// Known says that the index has this version, so that only the added columns are wanted.
	Known bool `json:"known,omitempty"`

	// Misnamed says that Key stands for one that is not text, and cannot be fetched.
	Misnamed bool `json:"misnamed,omitempty"`
}

type signOutput struct {
	Indexed int           `json:"indexed"`
	Skipped int           `json:"skipped"`
	Denied  int           `json:"denied,omitempty"`
	Segment index.Segment `json:"segment"`
}

// signer makes one column's signatures.
type signer struct {
	scale picture.Scale
	sign  func(context.Context, []*picture.Picture) ([][]byte, error)
	added bool
}

func signSketches(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, sketch.Make)
}

func (h handlers) sign(ctx context.Context, input signInput) (output signOutput, err error) {
	x := h.Indexes.Of(input.Collection)
	images, err := h.Loader.Open(ctx, input.Source)
	if err != nil {
		return output, err
	}
	signers := make([]signer, len(input.Columns))
	for c, column := range input.Columns {
		signers[c] = signer{scale: picture.Longer(sketch.Side), sign: signSketches, added: slices.Contains(input.Added, column.ID)}
		if column.ID != measure.Sketches.ID {
			chosen, err := measure.Of(ctx, x, column)
			if err != nil {
				return output, err
			}
			signers[c].scale, signers[c].sign = chosen.Scale(), chosen.Sign
		}
	}

	rows, denied := make([]index.Row, len(input.Images)), make([]bool, len(input.Images))
	err = images.Each(ctx, len(rows), func(ctx context.Context, i int) (err error) {
		rows[i], err = h.signImage(ctx, images, input.Images[i], signers)
		unusable, ok := errors.AsType[*source.Unusable](err)
		if !ok {
			return err
		}
		rows[i].State, rows[i].Reason, denied[i] = index.Skipped, strings.ToValidUTF8(unusable.Reason, "?"), unusable.Denied
		if unusable.Passing {
			rows[i].State = index.Postponed
		}
		return nil
	})
	if err != nil {
		return output, err
	}
	for i, row := range rows {
		if row.State == index.Image {
			output.Indexed++
		} else if output.Skipped++; denied[i] {
			output.Denied++
		}
	}
	objectsSigned.WithLabelValues("indexed").Add(float64(output.Indexed))
	objectsSigned.WithLabelValues("skipped").Add(float64(output.Skipped))
	output.Segment, err = x.WriteSegment(ctx, index.IDs(input.Columns), rows)
	return output, err
}

// signImage returns a row that names the object, even with an error.
func (h handlers) signImage(ctx context.Context, images source.Source, listed item, signers []signer) (index.Row, error) {
	if listed.Misnamed {
		return index.Row{Entry: index.Entry{Key: listed.Key, Version: listed.Version}}, &source.Unusable{Reason: "its name is not UTF-8 text; rename it"}
	}
	wanted := func(s signer, now source.Object) bool {
		return s.added || !listed.Known || now.Version != listed.Version
	}
	image, now, err := images.Load(ctx, listed.Object, func(now source.Object) (scales []picture.Scale) {
		for _, s := range signers {
			if wanted(s, now) && !slices.Contains(scales, s.scale) {
				scales = append(scales, s.scale)
			}
		}
		return scales
	})
	row := index.Row{Entry: index.Entry{Key: now.Key, Version: now.Version, Size: now.Size}}
	if err != nil {
		return row, err
	}
	row.Width, row.Height, row.Digest = image.Width, image.Height, image.Digest
	row.Signatures, err = source.Isolate(ctx, h.Loader, 0, func() ([][]byte, error) {
		signatures := make([][]byte, len(signers))
		for c, s := range signers {
			if !wanted(s, now) {
				continue
			}
			batch, err := s.sign(ctx, []*picture.Picture{image.Pictures[s.scale]})
			if err != nil {
				return nil, err
			}
			signatures[c] = batch[0]
		}
		return signatures, nil
	})
	return row, err
}
