// Package closelook lays two image files over each other, and says whether one is a
// plain copy of the other, what else differs, and which is the better original.
// docs/matching.md explains each step.
package closelook

import "slices"

// Revision changes whenever the same two files could get another verdict.
const Revision = 4

// Relation is what two pictures are to each other. The values are stored, and a
// greater one is a closer relation.
type Relation uint8

const (
	Unrelated Relation = iota
	Similar            // another shot, or another filling of one layout
	Edited             // made from the same picture
	Copy               // resized, recompressed or converted, and nothing else
)

// Side names one of the two files.
type Side uint8

const (
	Neither Side = iota
	A
	B
)

func (s Side) other() Side { return [...]Side{Neither, B, A}[s] }

// Verdict is how a file b compares with a file a. It says nothing of their metadata.
type Verdict struct {
	Relation Relation `json:"relation"`

	// Score is the share of the detail that agrees where the pictures overlap, from 0 to 1.
	Score float32 `json:"score"`

	// Differences describe b from a's side.
	Differences []Difference `json:"differences,omitempty"`

	// AHoldsB says that a has all of b's detail, frames and transparency, so that b
	// could be made again from it. Only a Copy can be held. Equal pixels hold each other.
	AHoldsB bool `json:"a_holds_b,omitempty"`
	BHoldsA bool `json:"b_holds_a,omitempty"`

	// Better shows more of the picture, with fewer edits and more real detail.
	Better Side `json:"better,omitempty"`

	// Earlier is the earlier generation of encoding. It tells apart two files of which
	// Neither is Better, such as a JPEG and a PNG of it.
	Earlier Side `json:"earlier,omitempty"`
}

// Reversed returns the verdict on the same files in the other order.
func (v Verdict) Reversed() Verdict {
	v.AHoldsB, v.BHoldsA = v.BHoldsA, v.AHoldsB
	v.Better = v.Better.other()
	v.Earlier = v.Earlier.other()
	v.Differences = slices.Clone(v.Differences)
	for i, difference := range v.Differences {
		v.Differences[i] = difference.opposite()
	}
	return v
}

// Difference is one way in which an image differs from another.
type Difference string

// These read the same from either side.
const (
	Resized      Difference = "resized"
	Recompressed Difference = "recompressed"
	Resaved      Difference = "resaved"   // with the same pixels
	Converted    Difference = "converted" // to another format
	Stretched    Difference = "stretched"
	Mirrored     Difference = "mirrored"
	Rotated      Difference = "rotated" // by right angles
	Tilted       Difference = "tilted"  // by another angle
	Skewed       Difference = "skewed"
	Reframed     Difference = "reframed" // each shows something that the other cuts off
	Brightness   Difference = "brightness"
	Hue          Difference = "hue"
	Saturation   Difference = "saturation"
	Content      Difference = "content" // each has something in a place where the other has not
	Frames       Difference = "frames"  // other frames or pages, or another number of them
	Transparency Difference = "transparency"
)

// The image to keep may itself be the edited one, so these come with their opposites.
const (
	Cropped     Difference = "cropped"
	Uncropped   Difference = "uncropped"
	Bordered    Difference = "bordered"
	Unbordered  Difference = "unbordered"
	Captioned   Difference = "captioned"
	Uncaptioned Difference = "uncaptioned"
	Overlaid    Difference = "overlaid" // with a watermark, text, a sticker or another picture
	Uncovered   Difference = "uncovered"
	Embedded    Difference = "embedded" // in a screenshot, a collage or another picture
	Extracted   Difference = "extracted"
	Wiped       Difference = "wiped"
	Unwiped     Difference = "unwiped"
	Grey        Difference = "grey"
	Colour      Difference = "colour"
	Blurred     Difference = "blurred"
	Sharper     Difference = "sharper"
	Flattened   Difference = "flattened" // its transparency is filled in
	Transparent Difference = "transparent"
)

// directed pairs each edit that loses or hides something with its opposite.
var directed = [][2]Difference{
	{Cropped, Uncropped}, {Bordered, Unbordered}, {Captioned, Uncaptioned}, {Overlaid, Uncovered}, {Embedded, Extracted},
	{Wiped, Unwiped}, {Grey, Colour}, {Blurred, Sharper}, {Flattened, Transparent},
}

func without(differences []Difference, unwanted Difference) []Difference {
	return slices.DeleteFunc(slices.Clone(differences), func(d Difference) bool { return d == unwanted })
}

func (d Difference) opposite() Difference {
	for _, pair := range directed {
		if at := slices.Index(pair[:], d); at >= 0 {
			return pair[1-at]
		}
	}
	return d
}
