package closelook

import (
	"cmp"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// showsMadeFromOther reports whether one of two pictures of one size is a WebP, AVIF or HEIC that shows signs of being made from the other.
func (o *overlay) showsMadeFromOther(side Side) bool {
	files := [...]*file{A: o.parent.file, B: o.child.file}
	if files[side].Coding != picture.Lossy || files[side].grid.known {
		return false
	}
	if webp := &o.spectrum.webp[side]; webp.source != nil {
		return webp.isChild()
	}
	return showsCodecLoss(o.spectrum.samples[side.other()], o.spectrum.samples[side], files[side.other()].Coding != picture.Lossy)
}

// showsCodecLoss reports whether blocks of a copy differ from those of its source as a video codec
// makes them differ. It rounds every frequency about alike, and drops or weakens what is faint.
func showsCodecLoss(source, copy []block, isSourceLossless bool) bool {
	const fewest = 100
	const lastCoarse, lastMiddle, lastFine = 2, 7, 14 // orders of terms
	if len(copy) < fewest {
		return false
	}
	plain, busy := extremeQuarters(len(copy), func(i int) float32 { return copy[i].energy() })
	var inPlain, inBusy, noise tally
	for i := range plain {
		inPlain.addOrders(&source[plain[i]], &copy[plain[i]], 1, lastCoarse)
		inBusy.addOrders(&source[busy[i]], &copy[busy[i]], 1, lastCoarse)
		noise.addOrders(&source[busy[i]], &copy[busy[i]], 1, lastFine)
	}

	typical := plane.Sqrt(noise.meanSquare())
	var coarse, middle, faint, faintMiddle, strongCoarse, strongFine tally
	for i := range copy {
		coarse.addOrders(&source[i], &copy[i], 1, lastCoarse)
		middle.addOrders(&source[i], &copy[i], lastCoarse+1, lastMiddle)
		for term := 1; term < blockArea; term++ {
			s := source[i][term]
			c := copy[i][term]
			order := orderOf(term)
			size := plane.Abs(s+c) / 2
			isFaint, isStrong := size < 4*typical, size > 2*typical
			if isFaint {
				faint.add(s, c)
			}
			if isFaint && order > lastCoarse && order <= lastMiddle {
				faintMiddle.add(s, c)
			}
			if isStrong && order <= lastCoarse {
				strongCoarse.add(s, c)
			}
			if isStrong && order > lastCoarse+1 {
				strongFine.add(s, c)
			}
		}
	}

	lostFaint := faint.sourceShare() > 0.36 && middle.correlation() > 0 || faint.sourceShare() > 0.78 && middle.correlation() > -0.07
	isWeaker := lostFaint && coarse.sourceShare() > 0.8
	// Grain is only added, and lies on plain areas as on busy ones.
	unevenness := inBusy.meanSquare() / inPlain.meanSquare()
	mayBeGrain := unevenness < 1.3 || unevenness < 20 && faintMiddle.sourceShare() > 0.86
	mayBeSharpened := middle.correlation() > 0.3 && (!isSourceLossless || !isCleaner(source, copy))
	// A JPEG's steps spare the coarse terms.
	mayBeJPEG := strongCoarse.meanSquare() < 0.33*strongFine.meanSquare()
	return isWeaker && !mayBeGrain && !mayBeSharpened && !mayBeJPEG
}

// isCleaner reports whether the source is quite flat in many blocks where the copy ripples, as a page is beside its print.
func isCleaner(source, copy []block) bool {
	const flat, rippled = 0.1, 4
	cleaner, dirtier := 0, 0
	for i := range copy {
		s, c := source[i].energy(), copy[i].energy()
		if s < flat && c > rippled {
			cleaner++
		} else if c < flat && s > rippled {
			dirtier++
		}
	}
	return cleaner >= 5+10*dirtier
}

// A tally sums, over some terms, the squares of the copy and of its difference from the source, and their products.
type tally struct{ count, copies, differences, products float32 }

func (t *tally) add(source, copy float32) {
	t.count++
	t.copies += copy * copy
	t.differences += (source - copy) * (source - copy)
	t.products += (source - copy) * copy
}

func (t *tally) addOrders(source, copy *block, first, last int) {
	for term := range blockArea {
		if order := orderOf(term); order >= first && order <= last {
			t.add(source[term], copy[term])
		}
	}
}

// meanSquare of the difference counts what rounding to bytes would add, so that it is never near zero.
func (t *tally) meanSquare() float32 { return 0.1 + t.differences/(t.count+1) }

// sourceShare is how much of the difference belongs to the source: 1 if the
// source is the copy plus something, and 0 if the copy is the source plus something.
func (t *tally) sourceShare() float32 { return (t.differences + t.products) / (t.differences + 1) }

// correlation is of the difference with the copy.
func (t *tally) correlation() float32 { return t.products / plane.Sqrt(t.differences*t.copies+1) }

// energy leaves out the mean.
func (b *block) energy() (sum float32) {
	for _, term := range b[1:] {
		sum += term * term
	}
	return sum
}

// extremeQuarters returns the quarters of the indices below count at which a measure is least and greatest.
func extremeQuarters(count int, measure func(i int) float32) (least, greatest []int) {
	order, values := make([]int, count), make([]float32, count)
	for i := range order {
		order[i], values[i] = i, measure(i)
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order[:count/4], order[count-count/4:]
}
