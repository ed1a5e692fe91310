package flowgraph

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

// blocks describes the blocks of one picture.
type blocks = [][blockfeature.Count]float32

func fit(ctx context.Context, sample method.Sample, params method.Params) ([]byte, error) {
	pictures, err := method.BySlot(ctx, sample, func(_ int, pic *picture.Picture) blocks { return blockfeature.Blocks(pic).Blocks })
	if err != nil {
		return nil, err
	}

	cut := equalFrequency
	if params["binning"] == "width" {
		cut = equalWidth
	}
	count := params.Int("layers")
	labels := sample.Labels()
	candidates := paperFirst()
	if labels == nil {
		candidates = candidates[:count]
	}
	layers := make([]binnedProbe, len(candidates))
	for i, index := range candidates {
		layers[i] = binnedProbe{Probe: blockfeature.Names[index], Cuts: cut(sortedValues(pictures, index), params.Int("bins")), index: index}
		layers[i].GainRatio = float32(gainRatio(layers[i].tally(pictures, labels)))
	}
	slices.SortStableFunc(layers, func(a, b binnedProbe) int { return cmp.Compare(b.GainRatio, a.GainRatio) })
	return json.Marshal(model{Layers: layers[:count]})
}

// paperFirst lists every probe, beginning with the layers of section 4.3.
func paperFirst() []int {
	order := []int{blockfeature.MeanV, blockfeature.Zernike11, blockfeature.EdgeShare, blockfeature.MeanU}
	for index := range blockfeature.Count {
		if !slices.Contains(order, index) {
			order = append(order, index)
		}
	}
	return order
}

func sortedValues(pictures []blocks, index int) (values []float32) {
	for _, described := range pictures {
		for i := range described {
			values = append(values, described[i][index])
		}
	}
	slices.Sort(values)
	return values
}

// equalWidth cuts the range of the sorted values into equal steps.
func equalWidth(sorted []float32, bins int) []float32 {
	low, high := sorted[0], sorted[len(sorted)-1]
	cuts := make([]float32, bins-1)
	for i := range cuts {
		cuts[i] = low + (high-low)*float32(i+1)/float32(bins)
	}
	return cuts
}

// equalFrequency gives each bin an equal share of the sorted values that the bins
// before it left, so a very common value, such as "no edges", takes only one. Bins
// that outlast the values divide the rest of the probe's range.
func equalFrequency(sorted []float32, bins int) []float32 {
	var cuts []float32
	for left := bins; left > 1; left-- {
		last := (len(sorted) - 1) / left
		cut := sorted[last]
		cuts = append(cuts, cut)
		above := slices.IndexFunc(sorted[last:], func(value float32) bool { return value > cut })
		if above < 0 {
			return append(cuts, equalWidth([]float32{cut, 1}, left-1)...)
		}
		sorted = sorted[last+above:]
	}
	return cuts
}

// tally counts the blocks of the labelled pictures by class, then by bin.
func (l *binnedProbe) tally(pictures []blocks, labels []string) (counts [][]int) {
	rows := map[string][]int{}
	for slot, label := range labels {
		if label == "" {
			continue
		}
		if rows[label] == nil {
			rows[label] = make([]int, len(l.Cuts)+1)
			counts = append(counts, rows[label])
		}
		row := rows[label]
		for i := range pictures[slot] {
			row[l.bin(&pictures[slot][i])]++
		}
	}
	return counts
}

// gainRatio is Quinlan's (H(class) − H(class | bin)) ÷ H(bin), for counts by class,
// then by bin. It is 0 when there are fewer than two classes or two bins in use.
func gainRatio(counts [][]int) float64 {
	var inBin [maxBins]int
	inClass, total := make([]int, len(counts)), 0
	for class, row := range counts {
		for bin, n := range row {
			inClass[class] += n
			inBin[bin] += n
			total += n
		}
	}
	var gain, split float64
	for class, row := range counts {
		for bin, n := range row {
			if n > 0 {
				gain += float64(n) * math.Log(ratio(n*total, inClass[class]*inBin[bin]))
				split += float64(n) * math.Log(ratio(total, inBin[bin]))
			}
		}
	}
	if split == 0 {
		return 0
	}
	return gain / split
}
