package blockfeature

import "math"

const greyLevels = 16

// texture fills in four statistics of the symmetric co-occurrence matrix p of
// pixels that are side by side or one above the other (Haralick et al., 1973):
// max p, √Σ(i−j)²p, Σi·p and Σp/(1+|i−j|).
func (b *block) texture(values *[Count]float32) {
	// Two tables halve the waiting for a counter in smooth blocks.
	var beside, below [greyLevels * greyLevels]int32
	for y := range blockSide {
		row := (*[blockSide]uint8)(b.grey[y*blockSide:])
		for x := range blockSide - 1 {
			beside[row[x]&0xf0|row[x+1]>>4]++
			i := y*(blockSide-1) + x
			below[b.grey[i]&0xf0|b.grey[i+blockSide]>>4]++
		}
	}

	const pairs = 4 * blockSide * (blockSide - 1)
	var peak, levels, contrast int
	var homogeneity float64
	for gap := range greyLevels {
		cells, atGap := min(gap+1, 2), 0 // off the diagonal, a count stands twice
		for i := range greyLevels - gap {
			ij, ji := uint8(i*greyLevels+i+gap), uint8((i+gap)*greyLevels+i)
			count := int(beside[ij] + below[ij] + beside[ji] + below[ji])
			peak = max(peak, count)
			levels += cells * count * (2*i + gap)
			atGap += cells * count
		}
		contrast += gap * gap * atGap
		homogeneity += float64(atGap) / float64(1+gap)
	}
	values[MaxProbability] = unit(float64(peak)/pairs, 0, 1)
	values[Contrast] = unit(math.Sqrt(float64(contrast)/pairs), 0, 6)
	values[MeanGrey] = unit(float64(levels)/(2*pairs), 0, greyLevels-1)
	values[Homogeneity] = unit(homogeneity/pairs, 0.25, 1)
}
