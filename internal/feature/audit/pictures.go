package audit

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/quality"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// addPictureFaults finds the tiny images, and judges the others by what indexing measured.
func (r *report) addPictureFaults(ctx context.Context, snapshot *index.Snapshot) error {
	tinyBelow := tinySide(r.images)
	for row, image := range r.images {
		if image.side() < tinyBelow {
			r.add(row, tasks.Finding{Kind: tasks.Tiny}, 1-image.side()/tinyBelow/2)
		}
	}

	measured := 0
	if column, _ := snapshot.Column(measure.Quality.Method); column.ID == measure.Quality.ID {
		for span, err := range snapshot.Signatures(ctx, column, 0, snapshot.Len()) {
			if err != nil {
				return err
			}
			for i := range span.Len() {
				if measures, ok := quality.Read(span.At(i)); ok {
					if err := r.judgePicture(ctx, snapshot, span.First+i, measures, tinyBelow); err != nil {
						return err
					}
					measured++
				}
			}
		}
	}
	if missing := snapshot.Len() - measured; missing > 0 {
		r.warn("%d of the images have not been measured for blur and exposure; index the collection again.", missing)
	}
	return nil
}

func (r *report) judgePicture(ctx context.Context, snapshot *index.Snapshot, row int, measures quality.Measures, tinyBelow float64) error {
	image := r.images[row]
	fault, severity := measures.Judge(int(max(image.width, image.height)))
	if fault == quality.None || fault == quality.Blurry && image.side() < tinyBelow {
		return nil
	}
	stored, err := snapshot.Signature(ctx, measure.Facts, row)
	if facts, _ := measure.ReadFacts(stored); err != nil || facts.Transparent && isFaintOverlay(measures) {
		return err
	}
	if fault == quality.Blank {
		r.blank.Add(row)
	}
	r.add(row, tasks.Finding{Kind: tasks.FindingKind(fault)}, severity)
	return nil
}

// isFaintOverlay reports whether a transparent picture shows something, however little, on a
// black backdrop. Its darkness and low contrast are then its opacity's, as with a watermark.
func isFaintOverlay(m quality.Measures) bool {
	const brightest, leastSpread = 128, 3
	return m.Lightest < brightest && m.Colour == 0 && m.Spread >= leastSpread
}

// tinySide is a quarter of the usual side, kept between 48 and 128 pixels. It is never
// over half the usual side, so that a data set of thumbnails is not all tiny.
func tinySide(images []image) float64 {
	const least, most = 48, 128
	sides := make([]float64, len(images))
	for i, image := range images {
		sides[i] = image.side()
	}
	usual := sliceutil.Percentile(sides, 0.5)
	return min(max(usual/4, least), most, usual/2)
}
