package picture

import "image"

// Scale is the size at which a picture is wanted.
type Scale struct {
	// Side is the length of the longer side, or of the shorter one if Shorter is set.
	Side    int
	Shorter bool
}

// Longer returns the scale whose longer side is side.
func Longer(side int) Scale { return Scale{Side: side} }

// LongerSide is the side to ask Crop for, to get a region at a scale. No region is
// enlarged to reach a shorter side, and a very long one falls short of it.
func (f *File) LongerSide(r Region, scale Scale) int {
	if !scale.Shorter || r.Validate() != nil {
		return scale.Side
	}
	const longest = 4096
	size := r.pixels(image.Pt(f.Width, f.Height)).Size()
	longer, shorter := max(size.X, size.Y), min(size.X, size.Y)
	return min(longest, longer, (scale.Side*longer+shorter/2)/shorter)
}
