package duplicates

import (
	"context"
	"encoding/hex"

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
}

// Reviews returns those of a result's groups about which something has been decided, before or since.
func Reviews(ctx context.Context, indexes *index.Library, collection string, result tasks.DuplicatesResult) ([]GroupReview, error) {
	decided, err := decision.Load(ctx, indexes, collection, result.Against)
	if err != nil {
		return nil, err
	}
	agreed, err := decision.LoadAgreements(ctx, indexes.Of(collection))
	if err != nil {
		return nil, err
	}
	reviews := []GroupReview{}
	for place, group := range result.Groups {
		review := reviewOf(group.Members, decided, agreed)
		review.Group = place
		if review.Agreed || review.Keeper != nil || len(review.Kept) > 0 || len(review.Apart) > 0 {
			reviews = append(reviews, review)
		}
	}
	return reviews, nil
}

func reviewOf(members []tasks.Duplicate, decided *decision.Set, agreed decision.Agreements) GroupReview {
	review := GroupReview{Agreed: true}
	keeper := digestOf(members[0])
	for place, m := range members {
		digest, file := digestOf(m), decision.IDOf(m.Collection, m.Key)
		review.Agreed = review.Agreed && agreed.Has(digest, file)
		if decided.Different(keeper, digest) {
			review.Apart = append(review.Apart, place)
		}
		switch decided.MarkOf(digest, file) {
		case decision.Keeper:
			review.Keeper = &place
		case decision.KeepAll:
			review.Kept = append(review.Kept, place)
		}
	}
	return review
}

// digestOf is zero for a member of a result of 0.1.0, which nothing was decided about.
func digestOf(m tasks.Duplicate) (digest index.Digest) {
	decoded, _ := hex.DecodeString(m.Digest)
	copy(digest[:], decoded)
	return digest
}
