package duplicates

import (
	"context"
	"encoding/hex"
	"slices"

	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// GroupReview is what has been decided about one group of a result. It counts groups and members from 0.
type GroupReview struct {
	Group  int   `json:"group"`
	Keeper *int  `json:"keeper,omitempty" doc:"The member that was chosen to be the keeper."`
	Kept   []int `json:"kept,omitempty" doc:"The members that are to be kept as well."`
	Apart  []int `json:"apart,omitempty" doc:"The members that are not the same picture as the first."`
	Agreed bool  `json:"agreed,omitempty" doc:"All the members were looked at, and left as they were proposed."`

	Removable []int `json:"removable,omitempty" doc:"The members that the next search will call removable, since a file with their bytes stays."`
	AtRisk    []int `json:"at_risk,omitempty" doc:"The members that the next search may or may not call removable."`
}

func (r GroupReview) isEmpty() bool {
	return !r.Agreed && r.Keeper == nil && len(r.Kept)+len(r.Apart)+len(r.Removable)+len(r.AtRisk) == 0
}

// Reviews returns those of a result's groups that a decision bears on, whether it was made before or since.
func Reviews(ctx context.Context, indexes *index.Library, collection string, result tasks.DuplicatesResult) ([]GroupReview, error) {
	decided, err := decision.Load(ctx, indexes, collection, result.Against)
	if err != nil {
		return nil, err
	}
	agreed, err := decision.LoadAgreements(ctx, indexes.Of(collection))
	if err != nil {
		return nil, err
	}
	reviews := make([]GroupReview, len(result.Groups))
	for place, group := range result.Groups {
		reviews[place] = reviewOf(group.Members, decided, agreed)
		reviews[place].Group = place
	}
	if decided.Checksum != result.Decisions {
		forecast{decided, collection, result.Against != ""}.addTo(reviews, result.Groups)
	}
	return slices.DeleteFunc(reviews, GroupReview.isEmpty), nil
}

func reviewOf(members []tasks.Duplicate, decided *decision.Set, agreed decision.Agreements) GroupReview {
	review := GroupReview{Agreed: true}
	keeper := digestOf(members[0])
	for place, m := range members {
		digest, file := digestOf(m), fileOf(m)
		review.Agreed = review.Agreed && agreed.Has(digest, file)
		if decided.Different(keeper, digest) {
			review.Apart = append(review.Apart, place)
		}
		switch mark := decided.MarkOf(digest, file); {
		case mark == decision.Keeper && review.Keeper == nil:
			review.Keeper = &place
		case mark != "": // perhaps as the keeper of another group
			review.Kept = append(review.Kept, place)
		}
	}
	return review
}

func fileOf(m tasks.Duplicate) decision.FileID { return decision.IDOf(m.Collection, m.Key) }

// digestOf is zero for a member of a result of 0.1.0, which nothing was decided about.
func digestOf(m tasks.Duplicate) (digest index.Digest) {
	decoded, _ := hex.DecodeString(m.Digest)
	copy(digest[:], decoded)
	return digest
}
