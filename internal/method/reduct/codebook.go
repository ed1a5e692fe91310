package reduct

import "math"

const (
	codewords = 256

	// locality is the number of codewords that describe one descriptor.
	locality = 5

	// ridge, as a share of the mean squared distance to those codewords, steadies their weights.
	ridge = 0.1
)

// codebook turns SIFT descriptors into a histogram by locality-constrained linear
// coding (Wang et al., 2010), in its approximate form.
type codebook struct{ centres }

func newCodebook(words []byte) *codebook { return &codebook{newCentres(words, descriptorSize)} }

// encode adds each descriptor's positive weights to histogram.
func (c *codebook) encode(descriptors []byte, histogram []float32) {
	c.eachRow(descriptors, func(descriptor []byte, dots []int32) {
		words := c.nearestWords((*[codewords]int32)(dots))
		for i, weight := range c.weights(energy(descriptor), dots, words) {
			histogram[words[i]] += max(weight, 0)
		}
	})
}

// nearestWords avoids the branches of a running top five, which cannot be
// predicted. Of the best words of eight groups, the fifth is a bar that few others pass.
func (c *codebook) nearestWords(dots *[codewords]int32) (words [locality]int) {
	const groups = 8
	var keys, passed [codewords]int32
	var bests [groups]int32
	energies := (*[codewords]int32)(c.energies)
	for group := range bests {
		best := int32(math.MinInt32)
		for word := group * codewords / groups; word < (group+1)*codewords/groups; word++ {
			// Descriptors are no longer than 256, so the word fits below its closeness.
			key := (2*dots[uint8(word)]-energies[uint8(word)])<<8 | int32(codewords-1-word)
			keys[uint8(word)], best = key, max(best, key)
		}
		bests[group] = best
	}
	bar, count := topKeys(bests[:])[locality-1], 0
	for _, key := range &keys {
		passed[uint8(count)] = key
		count += int(uint64(int64(bar)-1-int64(key)) >> 63)
	}
	for i, key := range topKeys(passed[:count]) {
		words[i] = codewords - 1 - int(uint8(key))
	}
	return words
}

// topKeys returns the largest keys in falling order.
func topKeys(keys []int32) [locality]int32 {
	const least = int32(math.MinInt32)
	a, b, c, d, e := least, least, least, least, least
	for _, key := range keys {
		a, b, c, d, e = max(a, key), max(b, min(a, key)), max(c, min(b, key)), max(d, min(c, key)), max(e, min(d, key))
	}
	return [locality]int32{a, b, c, d, e}
}

// weights returns the w, summing to 1, that best rebuild a descriptor x from words.
// It solves (C + λI)w = 1, where C[i][j] = (bᵢ − x)·(bⱼ − x). That matrix is positive
// definite, so elimination needs no pivoting.
func (c *codebook) weights(energyOfX int32, dots []int32, words [locality]int) [locality]float32 {
	var system [locality][locality]float32
	var trace, sum float32
	for i, a := range words {
		for j := i; j < locality; j++ {
			system[i][j] = float32(c.gram[a*codewords+words[j]] - dots[a] - dots[words[j]] + energyOfX)
		}
		trace += system[i][i]
	}
	lambda := float32(ridge/locality*trace) + 1
	w := [locality]float32{1, 1, 1, 1, 1}
	for i := range locality {
		system[i][i] = 1 / (system[i][i] + lambda)
		for j := i + 1; j < locality; j++ {
			factor := system[i][j] * system[i][i]
			for k := j; k < locality; k++ {
				system[j][k] -= float32(factor * system[i][k])
			}
			w[j] -= float32(factor * w[i])
		}
	}
	for i := locality - 1; i >= 0; i-- {
		for j := i + 1; j < locality; j++ {
			w[i] -= float32(system[i][j] * w[j])
		}
		w[i] = float32(w[i] * system[i][i])
		sum += w[i]
	}
	for i := range w {
		w[i] /= sum
	}
	return w
}
