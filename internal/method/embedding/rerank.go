package embedding

import (
	"cmp"
	"slices"
)

const (
	// The query is expanded with its best few matches, each by the square of its likeness.
	expansionCount, expansionWeight = 4, 1.0

	// A rough similarity of 1 multiplies a likeness by 1 + roughWeight.
	roughWeight = 0.8

	// A match that scores settledScore keeps its place, so that copies come first.
	settledScore = 0.9
)

// Rerank implements method.Reranker. It orders the pool anew, and then hands out the pool's
// own scores in that order. So neighbours decide who is first, but make no score any higher
// than the best that a pair has earned.
func (m *Method) Rerank(query []byte, pool [][]byte) []float32 {
	loaded := m.load(query)
	members := make([]*signature, len(pool))
	scores := make([]float32, len(pool))
	var order []int
	var earned []float32
	for i, stored := range pool {
		members[i] = m.load(stored)
		scores[i] = loaded.Compare(members[i]).Value
		if scores[i] < settledScore {
			order = append(order, i)
			earned = append(earned, scores[i])
		}
	}
	// Words have no neighbourhood among pictures.
	if loaded.isText || m.strength == 0 || len(order) < 2 {
		return scores
	}

	merits := m.merits(loaded, members, m.Similarities(query, pool))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(merits[b], merits[a]) })
	slices.SortFunc(earned, func(a, b float32) int { return cmp.Compare(b, a) })
	ofSignature := make(map[string]float32, len(order))
	for place, i := range order {
		if _, isRepeat := ofSignature[string(pool[i])]; !isRepeat {
			ofSignature[string(pool[i])] = earned[place]
		}
		scores[i] = ofSignature[string(pool[i])]
	}
	return scores
}

// merits gives each member x, with s the likeness and bᵢ the best matches,
//
//	(s(q, x) + w·Σ s(q, bᵢ)²·s(bᵢ, x)) · (1 + r·rough(q, x))
//
// The squares keep a query that has no good match from being drawn to a clump of poor ones.
func (m *Method) merits(query *signature, members []*signature, rough []float32) []float64 {
	likeness := func(a, b *signature) float64 { return 1 - a.distance(b) }
	// A pool too small for whole neighbourhoods is weaker evidence.
	strength := m.strength * min(1, float64(len(members))/float64(4*m.Neighbours))
	merits := make([]float64, len(members))
	for i, member := range members {
		merits[i] = likeness(query, member)
	}
	for _, best := range members[:min(len(members), expansionCount)] {
		trust := max(0, likeness(query, best))
		for i, member := range members {
			merits[i] += float64(strength * expansionWeight * trust * trust * likeness(best, member))
		}
	}
	for i, merit := range merits {
		merits[i] += float64(max(0, merit) * strength * roughWeight * float64(rough[i]))
	}
	return merits
}
