package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

var kernels = []plane.Kernel{
	plane.Lanczos, plane.Bicubic, plane.Bilinear, plane.Area, plane.Box, plane.Mitchell, plane.Hamming,
	plane.AliasedBilinear, plane.AliasedBicubic, plane.Nearest, plane.NearestCorner,
}

// A resampling is a way to bring a parent to its child's size.
type resampling struct {
	kernel       plane.Kernel
	across, down plane.Span // of the parent

	scaler plane.Scaler
	misfit float32 // the mean squared error on the child's busiest patches
}

// bestResampling tries the kernels and framings on the child's busiest patches.
func bestResampling(parent, child view) resampling {
	if parent.size() == child.size() {
		return resampling{scaler: plane.Area.Scaler(parent.size(), child.size())}
	}
	patches := busiestPatches(child)
	best := resampling{across: plane.Whole, down: plane.Whole, misfit: math.MaxFloat32}
	try := func(kernel plane.Kernel, across, down plane.Span) {
		scaler := kernel.ScalerOver(parent.size(), child.size(), across, down)
		var misfit float32
		for _, part := range patches {
			predicted := plane.New(part.Size())
			scaler.PartInto(predicted.Pix, parent.shape(), part)
			difference := predicted.Minus(plane.FromBytes(child.shape(), child.Width, part))
			misfit += difference.Summarise(image.Rectangle{Max: part.Size()}).MeanSquare / float32(len(patches))
		}
		if misfit < best.misfit {
			best = resampling{kernel, across, down, scaler, misfit}
		}
	}
	tryKernels := func() {
		for _, kernel := range kernels {
			try(kernel, best.across, best.down)
		}
	}

	tryKernels()
	stretched := best
	if stretched.misfit < byteError*byteError {
		return stretched
	}
	factors := likelyFactors(parent.Native, child.Native)
	for _, across := range spansAt(factors, parent.Native.X, child.Native.X) {
		try(best.kernel, across, best.down)
	}
	for _, down := range spansAt(factors, parent.Native.Y, child.Native.Y) {
		try(best.kernel, best.across, down)
	}
	const clearlyBetter = 0.9 // and not just a closer fit to the noise
	if best.misfit > clearlyBetter*stretched.misfit {
		return stretched
	}
	tryKernels()
	return best
}

// likelyFactors lists by how much a tool may have shrunk both axes, before it rounded
// the sizes: as either axis shows, or to some eighths, as a JPEG decoder does.
func likelyFactors(from, to image.Point) []float64 {
	across, down := float64(from.X)/float64(to.X), float64(from.Y)/float64(to.Y)
	if across < 1 { // the way back from such a copy
		return []float64{across, down, math.Round(8*across) / 8}
	}
	return []float64{across, down, 8 / max(math.Round(8/across), 1)}
}

// spansAt lists what the outputs of an axis cover at each factor, with the rounding left
// at the far end or shared between both. Most tools stretch it away, but libvips and libjpeg do not.
func spansAt(factors []float64, samples, outputs int) (spans []plane.Span) {
	for _, factor := range factors {
		length := factor * float64(outputs) / float64(samples)
		if rounding := math.Abs(length-1) * float64(min(samples, outputs)); rounding > 0.05 && rounding < 1 {
			spans = append(spans, plane.Span{Length: length}, plane.Span{Start: (1 - length) / 2, Length: length})
		}
	}
	return spans
}

// shape returns a channel in which resampling shows. A white logo has only its opacity.
func (v view) shape() []uint8 {
	if v.Alpha != nil {
		return v.Alpha
	}
	return v.G
}

// busiestPatches returns the patch with the most detail in each quarter of a view.
func busiestPatches(v view) (patches []image.Rectangle) {
	const side, tries = 32, 6
	frame := image.Rectangle{Max: v.size()}
	pix := v.shape()
	for quarter := range 4 {
		var busiest image.Rectangle
		most := -1
		for n := range tries * tries {
			x := (quarter%2*tries + n%tries) * v.Width / (2 * tries)
			y := (quarter/2*tries + n/tries) * v.Height / (2 * tries)
			part := image.Rect(x, y, x+side, y+side).Intersect(frame)
			detail := 0
			for y := part.Min.Y; y+1 < part.Max.Y; y += 2 {
				for i := y*v.Width + part.Min.X; i+1 < y*v.Width+part.Max.X; i += 2 {
					step := int(pix[i]) - int(pix[i+v.Width+1])
					detail += step * step
				}
			}
			if detail > most {
				busiest, most = part, detail
			}
		}
		patches = append(patches, busiest)
	}
	return patches
}
