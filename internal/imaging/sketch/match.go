package sketch

import "slices"

// Match is the evidence that two images are the same picture.
type Match struct {
	// Score is the share of the pictures' detail that agrees, from 0 to 1.
	Score float32
	// Zoom is the share of its frame that a thing fills in the second image, over that in the first.
	Zoom float32
	// Changes lists how the second image differs from the first.
	Changes []Change
}

// Change is one way in which an image differs from another.
type Change string

// The changes that Verify names. The image to keep may itself be the edited one,
// so those that have a direction come with their opposite.
const (
	Mirrored    Change = "mirrored"
	Rotated     Change = "rotated"
	Tilted      Change = "tilted"
	Cropped     Change = "cropped"
	Uncropped   Change = "uncropped"
	Bordered    Change = "bordered"
	Unbordered  Change = "unbordered"
	Captioned   Change = "captioned"
	Uncaptioned Change = "uncaptioned"
	Wiped       Change = "wiped"
	Unwiped     Change = "unwiped"
	Grey        Change = "grey"
	Colour      Change = "colour"
	Brightness  Change = "brightness"
	Blurred     Change = "blurred"
	Sharper     Change = "sharper"
)

var opposites = [][2]Change{
	{Cropped, Uncropped}, {Bordered, Unbordered}, {Captioned, Uncaptioned}, {Wiped, Unwiped}, {Grey, Colour}, {Blurred, Sharper},
}

// reversed returns the match of the same images in the other order.
func (m Match) reversed() Match {
	changes := slices.Clone(m.Changes)
	for _, pair := range opposites {
		switch i, j := slices.Index(changes, pair[0]), slices.Index(changes, pair[1]); {
		case i >= 0 && j < 0:
			changes[i] = pair[1]
		case j >= 0 && i < 0:
			changes[j] = pair[0]
		}
	}
	return Match{m.Score, 1 / m.Zoom, changes}
}
