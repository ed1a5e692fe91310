package method

import (
	"cmp"
	"fmt"
	"slices"
)

// Explanation shows why two pictures got their score. A method fills the parts
// that apply to it. Every pair lists the receiver of Explain first.
type Explanation struct {
	Plain      string        `json:"plain" doc:"One sentence on this pair, in everyday words."`
	Summary    string        `json:"summary" doc:"One sentence on what the method compared, in its own terms."`
	Parts      []Part        `json:"parts,omitempty" doc:"How alike the pictures are in each respect that the method weighs."`
	Overlays   []Overlay     `json:"overlays,omitempty" doc:"Where in each picture the likeness lies."`
	Histograms []ColourShare `json:"histograms,omitempty" doc:"The colours that weigh most in either picture."`
	FlowGraph  []Branch      `json:"flow_graph,omitempty" doc:"The branches of the two flow graphs."`
}

// InWords says how alike two pictures are, given a score from [ScoreAt].
func InWords(score float32) string {
	switch {
	case score >= 0.99:
		return "practically the same"
	case score >= 0.75:
		return "very alike"
	case score >= 0.5:
		return "alike"
	case score >= 0.25:
		return "a little alike"
	default:
		return "not alike"
	}
}

// PartsInWords is a plain sentence on a score from [ScoreAt], and on the parts behind it.
func PartsInWords(score float32, parts []Part) string {
	byScore := slices.SortedStableFunc(slices.Values(parts), func(p, q Part) int { return cmp.Compare(p.Score, q.Score) })
	last := len(parts) - 1
	if last < 1 || byScore[0].Score == byScore[last].Score {
		return fmt.Sprintf("The pictures are %s.", InWords(score))
	}
	return fmt.Sprintf("The pictures are %s; they agree most in %s and least in %s.", InWords(score), byScore[last].Name, byScore[0].Name)
}

// Part is the likeness, from 0 to 1, of two pictures in one respect.
type Part struct {
	Name  string  `json:"name"`
	Score float32 `json:"score"`
}

// Overlay marks regions of both pictures: the blocks that share tolerance
// classes, say, or one layer of granules.
type Overlay struct {
	Name  string  `json:"name"`
	Grids [2]Grid `json:"grids"`
}

// Grid covers a picture with cells, row by row.
type Grid struct {
	Columns int       `json:"columns"`
	Rows    int       `json:"rows"`
	Shared  []float32 `json:"shared" doc:"From 0 to 1: how much of each cell has a counterpart in the other picture."`
	Colours []string  `json:"colours,omitempty" doc:"Each cell's granule as #rrggbb, or empty where it has none."`
}

// ColourShare is one histogram bin, as a share of each picture's pixels.
type ColourShare struct {
	Colour string     `json:"colour" doc:"#rrggbb"`
	Shares [2]float32 `json:"shares"`
}

// Branch joins a bin of one layer of a flow graph to a bin of the next.
type Branch struct {
	FromLayer string     `json:"from_layer"`
	ToLayer   string     `json:"to_layer"`
	From      int        `json:"from"`
	To        int        `json:"to"`
	Strengths [2]float32 `json:"strengths"`
}
