package sketch

import (
	"cmp"
	"slices"
)

// flaws are the changes that make a copy the worse one to keep, each with how many
// times more pixels the copy must spend on the same scene to make up for it.
var flaws = map[Change]float32{
	Bordered: sameScale, Captioned: sameScale, Grey: sameScale, Blurred: sameScale,
	Wiped: 100.0 / leastContent,
}

const sameScale = 1.1

// Preference returns the total order for Group: the most pixels first, and then by
// otherwise. But an image that a pair shows to be a flawed copy of the other comes
// after that one, however many pixels its border or caption adds.
//
// The pixels inside the margins would be a poor measure: a caption is no margin, and
// noise in a plain sky makes it content.
func Preference(pairs []Pair, pixels func(id int32) int64, otherwise func(a, b int32) int) func(a, b int32) int {
	ceilings := map[int32]int64{}
	judge := func(model, other int32, m Match) {
		scale := m.Zoom * float32(pixels(other)) / float32(pixels(model))
		flawed := slices.ContainsFunc(m.Changes, func(change Change) bool { return scale < flaws[change] })
		showsMore := slices.Contains(m.Changes, Uncropped) || slices.Contains(m.Changes, Unwiped)
		if flawed && !showsMore {
			ceiling := min(pixels(model), pixels(other)) - 1
			if before, known := ceilings[other]; !known || ceiling < before {
				ceilings[other] = ceiling
			}
		}
	}
	for _, p := range pairs {
		judge(p.A, p.B, p.Match)
		judge(p.B, p.A, p.Match.reversed())
	}
	merit := func(id int32) int64 {
		if ceiling, flawed := ceilings[id]; flawed {
			return ceiling
		}
		return pixels(id)
	}
	return func(a, b int32) int { return cmp.Or(cmp.Compare(merit(b), merit(a)), otherwise(a, b)) }
}
