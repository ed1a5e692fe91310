package duplicates

import (
	"slices"

	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/tasks"
)

// forecast tells what the next search will make of a result, after the decisions since.
// It takes no close look, so where one would be needed, it calls a file at risk.
type forecast struct {
	decided    *decision.Set
	collection string
	against    bool
}

type outlook int

const (
	asSearched outlook = iota
	atRisk
	nowRemovable
)

// addTo completes each group's review. A file that one group may lose is at risk in its other group too.
func (f forecast) addTo(reviews []GroupReview, groups []tasks.DuplicateGroup) {
	outlooks := map[tasks.DecisionImage]outlook{}
	for _, group := range groups {
		rivals := f.rivals(group.Members)
		for _, m := range group.Members {
			if o := f.outlookOf(m, group.Members, rivals); o != asSearched {
				outlooks[nameOf(m)] = max(o, outlooks[nameOf(m)])
			}
		}
	}
	for i, group := range groups {
		for place, m := range group.Members {
			switch outlooks[nameOf(m)] {
			case nowRemovable:
				reviews[i].Removable = append(reviews[i].Removable, place)
			case atRisk:
				reviews[i].AtRisk = append(reviews[i].AtRisk, place)
			}
		}
	}
}

func nameOf(m tasks.Duplicate) tasks.DecisionImage {
	return tasks.DecisionImage{Collection: m.Collection, Key: m.Key}
}

func (f forecast) markOf(m tasks.Duplicate) decision.Kind {
	return f.decided.MarkOf(digestOf(m), fileOf(m))
}

// hasLostItsMark is true if the search kept a file for a decision that has since been taken back.
func (f forecast) hasLostItsMark(m tasks.Duplicate) bool {
	return slices.Contains([]string{keptAsChosen, keptInReview, staysDecided}, m.Reason) && f.markOf(m) == ""
}

func (f forecast) areApart(a, b tasks.Duplicate) bool {
	return f.decided.Different(digestOf(a), digestOf(b))
}

// rivals returns the members that may take the keeper's place. One may do so through
// a file with its bytes that only another group shows.
func (f forecast) rivals(members []tasks.Duplicate) (rivals []tasks.Duplicate) {
	keeper := members[0]
	isUnmarked := f.markOf(keeper) == ""
	for _, m := range members[1:] {
		var outranks bool
		if m.Digest == keeper.Digest {
			outranks = f.markOf(m) == decision.Keeper || isUnmarked && f.markOf(m) != ""
		} else {
			outranks = slices.ContainsFunc(f.decided.Marks(digestOf(m)), func(mark decision.Mark) bool {
				return mark.Kind == decision.Keeper || isUnmarked && m.Removable
			})
		}
		if outranks {
			rivals = append(rivals, m)
		}
	}
	return rivals
}

func (f forecast) outlookOf(m tasks.Duplicate, members, rivals []tasks.Duplicate) outlook {
	if f.markOf(m) != "" || m.Collection != f.collection || m.Reason == staysProtected || m.Reason == staysReference {
		return asSearched
	}
	keeper := members[0]
	isApart := f.areApart(keeper, m)
	hasMarkedTwin := len(f.decided.Marks(digestOf(m))) > 0
	isMarkedTwin := func(other tasks.Duplicate) bool {
		return other.Digest == m.Digest && other.Removable && f.markOf(other) != ""
	}
	mayHoldIt := func(other tasks.Duplicate) bool {
		return other.Digest != m.Digest && isSamePicture(other) == isSamePicture(m) && !f.areApart(other, m)
	}
	mayChangeItsFate := func(rival tasks.Duplicate) bool {
		if m.Removable && rival.Digest == keeper.Digest && rival.Key != m.Key {
			return false // the keeper's bytes hold it under any name
		}
		return rival.Digest == m.Digest || mayHoldIt(rival)
	}

	switch {
	case slices.ContainsFunc(rivals, isMarkedTwin):
		return nowRemovable
	case isApart && m.Removable && !f.against && (m.IdenticalTo != "" || hasMarkedTwin):
		return nowRemovable // its twin leaves with it; against a reference, their group is not reported
	case isApart && slices.ContainsFunc(members, mayHoldIt):
		return atRisk
	case f.hasLostItsMark(m), f.hasLostItsMark(keeper) && isSamePicture(m):
		return atRisk
	case !m.Removable && m.IdenticalTo == "" && hasMarkedTwin:
		return atRisk // the twin may now stand for its bytes
	case slices.ContainsFunc(rivals, mayChangeItsFate):
		return atRisk
	default:
		return asSearched
	}
}

// isSamePicture is true of the keeper and its copies. None of them holds an edit, nor the reverse.
func isSamePicture(m tasks.Duplicate) bool {
	return m.Relation == tasks.RelationKeep || m.Relation.Within(tasks.RelationCopy)
}
