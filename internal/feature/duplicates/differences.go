package duplicates

import (
	"context"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Differences says how one image lies in another, and where the two differ.
type Differences struct {
	Aligned   bool             `json:"aligned" doc:"False if they are unrelated. The projections then change nothing."`
	ToOther   plane.Projection `json:"to_other" doc:"A 3×3 matrix, row by row, that takes (x, y, 1) in fractions of the image to the same place in the other."`
	FromOther plane.Projection `json:"from_other" doc:"Its inverse."`
	Regions   []tasks.Region   `json:"regions" doc:"The parts of the image that differ by more than resizing, compression and tone explain, the largest first."`
}

// Differ takes a close look at two indexed files.
func Differ(ctx context.Context, resources *process.Resources, image, other tasks.DecisionImage) (Differences, error) {
	a, err := indexedFile(ctx, resources.Indexes, image)
	if err != nil {
		return Differences{}, err
	}
	b, err := indexedFile(ctx, resources.Indexes, other)
	if err != nil {
		return Differences{}, err
	}
	located, err := copies.Locate(ctx, resources.Loader, a, b)
	differences := Differences{Aligned: located.Aligned, ToOther: plane.Identity, FromOther: plane.Identity, Regions: []tasks.Region{}}
	if located.Aligned {
		differences.ToOther = located.Placement
		differences.FromOther = located.Placement.Inverse()
	}
	for _, region := range located.Regions {
		differences.Regions = append(differences.Regions, tasks.Region(region))
	}
	return differences, err
}

func indexedFile(ctx context.Context, indexes *index.Library, image tasks.DecisionImage) (copies.File, error) {
	if err := tasks.CheckName(image.Collection); err != nil {
		return copies.File{}, err
	}
	return index.Read(ctx, indexes.Of(image.Collection), func(snapshot *index.Snapshot) (copies.File, error) {
		_, entry, err := snapshot.FindEntry(ctx, image.Key)
		return copies.File{Source: snapshot.Source, Key: entry.Key, Bytes: entry.Size, Digest: entry.Digest}, err
	})
}
