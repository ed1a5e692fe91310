package histogram

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/method"
)

// explainedColours is as many bars as a reader takes in.
const explainedColours = 24

// description lists the colours of a picture, the commonest first.
type description struct {
	Colours []binDescription `json:"colours"`
}

// binDescription is one bin of a histogram.
type binDescription struct {
	Bin    int     `json:"bin"`
	Colour string  `json:"colour"` // the middle of the bin, as #rrggbb
	Share  float32 `json:"share"`
}

func describe(h *histogram) description {
	var d description
	for _, bin := range heaviestFirst(h.mass) {
		d.Colours = append(d.Colours, binDescription{Bin: bin, Colour: middleOf(bin), Share: h.share(bin)})
	}
	return d
}

func explain(a, b *histogram) method.Explanation {
	shared := intersection{}.score(a, b)
	e := method.Explanation{
		Plain:   fmt.Sprintf("%.0f%% of either picture's pixels can be paired with a pixel of the same colour in the other.", 100*shared),
		Summary: fmt.Sprintf("The intersection of the two histograms of %d bins is %.3f.", bins, shared),
	}
	used := heaviestFirst(func(bin int) int { return max(a.mass(bin), b.mass(bin)) })
	for _, bin := range used[:min(len(used), explainedColours)] {
		e.Histograms = append(e.Histograms, method.ColourShare{
			Colour: middleOf(bin),
			Shares: [2]float32{a.share(bin), b.share(bin)},
		})
	}
	return e
}

// heaviestFirst returns the bins that have any mass.
func heaviestFirst(mass func(bin int) int) []int {
	var used []int
	for bin := range bins {
		if mass(bin) > 0 {
			used = append(used, bin)
		}
	}
	slices.SortStableFunc(used, func(x, y int) int { return cmp.Compare(mass(y), mass(x)) })
	return used
}

// middleOf returns the colour in the middle of a bin, as #rrggbb.
func middleOf(bin int) string {
	middle := func(step, steps int) float64 { return (float64(step%steps) + 0.5) / float64(steps) }
	hue := middle(bin/(saturations*values), hues)
	saturation, value := middle(bin/values, saturations), middle(bin, values)
	channel := func(offset float64) uint8 {
		sixths := math.Mod(offset+6*hue, 6)
		return uint8(math.Round(255 * value * (1 - saturation*max(0, min(sixths, 4-sixths, 1)))))
	}
	return fmt.Sprintf("#%02x%02x%02x", channel(5), channel(3), channel(1))
}
