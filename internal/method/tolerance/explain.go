package tolerance

import (
	"fmt"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/tolerance/clique"
)

func (s *signature) Explain(other method.Signature) method.Explanation {
	pair := [2]*signature{s, other.(*signature)}
	var explanation method.Explanation
	for i, d := range s.descriptions {
		overlay := method.Overlay{Name: d.name}
		for side, shared := range s.sharing(pair[0].sets[i], pair[1].sets[i]) {
			overlay.Grids[side] = method.Grid{Columns: pair[side].columns(), Rows: pair[side].rows(), Shared: shared}
		}
		explanation.Overlays = append(explanation.Overlays, overlay)
	}
	first, second := explanation.Overlays[0].Grids[0].Shared, explanation.Overlays[0].Grids[1].Shared
	explanation.Plain = fmt.Sprintf("%d%% of the first picture has a patch of much the same colour and texture somewhere in the second.",
		100*countShared(first)/max(len(first), 1))
	explanation.Summary = fmt.Sprintf("%d of the first image's %d blocks share a tolerance class with %d of the second's %d.",
		countShared(first), len(first), countShared(second), len(second))
	return explanation
}

func countShared(shared []float32) (count int) {
	for _, share := range shared {
		if share > 0 {
			count++
		}
	}
	return count
}

// sharing gives each block the ratio min ÷ max of the most evenly divided class
// that it is in, or 0 if none of its classes reaches the other picture.
func (s *space) sharing(left, right *blockSet) [2][]float32 {
	w := s.workspace(left, right)
	defer workspaces.Put(w)

	marks := evenestClasses{class: &w.class, ratios: [2][]float32{make([]float32, left.count), make([]float32, right.count)}}
	vertices := w.unite()
	if w.search.Spanning(vertices, s.budget, marks) {
		return marks.ratios
	}
	// The search stopped early, so look among the neighbours of each block that it missed.
	for side, ratios := range marks.ratios {
		for block, ratio := range ratios {
			if ratio == 0 {
				w.search.Spanning(w.search.Graph[side*clique.SideSize+block], neighbourhoodBudget, marks)
			}
		}
	}
	return marks.ratios
}

// neighbourhoodBudget is steps enough to reach a first class.
const neighbourhoodBudget = 5000

type evenestClasses struct {
	class  *class
	ratios [2][]float32
}

func (e evenestClasses) Visit(members []uint16, kept int, _ float64) {
	inLeft, inRight := e.class.cardinalities(e.class.update(members, kept))
	ratio := float32(shareRatio(inLeft, inRight))
	for _, member := range members {
		best := &e.ratios[member/clique.SideSize][member%clique.SideSize]
		*best = max(*best, ratio)
	}
}
