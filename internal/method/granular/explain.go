package granular

import (
	"bytes"
	"fmt"

	"github.com/nearset-search/nearset/internal/method"
)

// description lists a picture's granules, layer by layer from the coarsest.
type description struct {
	Layers [][]granuleDescription `json:"layers"`
}

// granuleDescription is a tolerance granule in readable form.
type granuleDescription struct {
	Share  float32 `json:"share"`  // of the picture; granules overlap
	Colour string  `json:"colour"` // the mean, as #rrggbb
	Ex     float32 `json:"ex"`
	En     float32 `json:"en"`
	He     float32 `json:"he"`

	// Extension draws the rows of the picture, with # where the granule lies.
	Extension [cells]string `json:"extension"`
}

// Describe implements method.Signature.
func (s *signature) Describe() method.Description {
	var d description
	for _, layer := range s.layers {
		var granules []granuleDescription
		for _, g := range layer {
			granules = append(granules, granuleDescription{
				Share: g.size / (lattice * lattice), Colour: g.colour.hex(),
				Ex: g.ex, En: g.en, He: g.he, Extension: g.extension.draw(),
			})
		}
		if granules != nil {
			d.Layers = append(d.Layers, granules)
		}
	}
	return d
}

func (e *extension) draw() (rows [cells]string) {
	marks := bytes.Repeat([]byte{'.'}, cells*cells)
	for cell := range ones(e[:]) {
		marks[cell] = '#'
	}
	for y := range rows {
		rows[y] = string(marks[y*cells:][:cells])
	}
	return rows
}

func (c colour) hex() string { return fmt.Sprintf("#%02x%02x%02x", c.r, c.g, c.b) }

// Explain implements method.Signature. Its two parts, weighted by α or λ, add up
// to the score.
func (s *signature) Explain(other method.Signature) method.Explanation {
	var e method.Explanation
	var members, looks float32
	var counts [2]int
	for depth := range s.layers {
		layers := [2][]granule{s.layers[depth], other.(*signature).layers[depth]}
		if len(layers[0])+len(layers[1]) == 0 {
			continue
		}
		matches := s.pairUp(layers[0], layers[1])
		overlay := method.Overlay{Name: fmt.Sprint("areas, at level of detail ", depth+1)}
		for own, layer := range layers {
			overlay.Grids[own] = gridOf(layer, matches[own][:])
			counts[own] += len(layer)
			for i, found := range matches[own] {
				if found.likeness > 0 {
					a, b := &layer[i], &layers[1-own][found.with]
					inMembers, inLooks := s.terms(a, b)
					members += s.nearness(a, b) * inMembers
					looks += s.nearness(a, b) * inLooks
				}
			}
		}
		e.Overlays = append(e.Overlays, overlay)
	}

	names := [2]string{"size", "texture"}
	if s.inColour {
		names = [2]string{"place", "colour"}
	}
	granules := float32(max(counts[0]+counts[1], 1))
	e.Parts = []method.Part{{Name: names[0], Score: members / granules}, {Name: names[1], Score: looks / granules}}
	e.Plain = fmt.Sprintf("Each picture was split into areas of like tone, and these agree %.0f%% in %s and %.0f%% in %s.",
		100*e.Parts[0].Score, names[0], 100*e.Parts[1].Score, names[1])
	e.Summary = fmt.Sprintf("The pictures' %d and %d granules were matched, layer by layer, on tone, %s and %s.",
		counts[0], counts[1], names[0], names[1])
	return e
}

// gridOf shows in each cell the smallest granule that lies there.
func gridOf(layer []granule, matches []match) method.Grid {
	grid := method.Grid{
		Columns: cells, Rows: cells,
		Shared: make([]float32, cells*cells), Colours: make([]string, cells*cells),
	}
	var shownSize [cells * cells]float32
	for i, g := range layer {
		hex := g.colour.hex()
		for cell := range ones(g.extension[:]) {
			if shownSize[cell] == 0 || g.size < shownSize[cell] {
				shownSize[cell] = g.size
				grid.Shared[cell] = matches[i].likeness
				grid.Colours[cell] = hex
			}
		}
	}
	return grid
}
