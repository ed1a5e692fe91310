package decision

import (
	"context"

	"github.com/nearset-search/nearset/internal/store/index"
)

// Agreements are kept apart from the other decisions, since no search depends on them.
func agreementsOf(x index.Index) index.Memo { return x.Memo("agreements") }

// Agreements is the files that a person has looked at, and left as a search proposed.
type Agreements map[index.Pair][]byte

// LoadAgreements reads those of a collection.
func LoadAgreements(ctx context.Context, x index.Index) (Agreements, error) {
	return agreementsOf(x).All(ctx)
}

// Has reports whether a file with some content was agreed to.
func (a Agreements) Has(digest index.Digest, file FileID) bool {
	return a[index.Pair{digest, file}] != nil
}

func recordAgreement(ctx context.Context, x index.Index, images []Image) error {
	c := changes{}
	for _, image := range images {
		c.mark(image, Agreed)
	}
	return agreementsOf(x).Put(ctx, c)
}

func clearAgreement(ctx context.Context, x index.Index, images []Image) error {
	c := changes{}
	for _, image := range images {
		c[image.pair()] = nil
	}
	return agreementsOf(x).Put(ctx, c)
}
