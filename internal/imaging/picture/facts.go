package picture

import (
	"encoding/binary"
	"errors"
	"image"
	"math"
	"time"
)

// Facts is what a file says of itself, read without decoding its pixels.
type Facts struct {
	Format      string
	Frames      int  // or pages; 1 for a still
	Transparent bool // it may have pixels that are not opaque
	Depth       int  // bits in a sample, or in a palette index
	Coding      Coding
	// Quantisation is the mean step of a JPEG's luma table: 1 at the finest, about 12
	// at quality 90 and 58 at quality 50. It is 0 in other formats.
	Quantisation float32
	// Subsampling is the pixels to one chroma sample, {2, 2} for 4:2:0. It is {1, 1}
	// in a file without chroma planes.
	Subsampling image.Point
	Taken       time.Time // by the camera's clock, labelled UTC; zero if unknown
	Camera      string
	Software    string
	Damaged     bool // the file ends early, or has a bad checksum
	Carries     Metadata
}

// Coding says how much of a picture its format keeps.
type Coding uint8

// The codings. Their values are stored.
const (
	Lossy Coding = iota
	Lossless
	Palette
)

// Facts reads the file's facts. Ask after decoding, if you do decode: nothing else
// shows that a JPEG with an end marker lacks bytes before it.
func (f *File) Facts() Facts {
	facts := f.inventory().Facts
	if jpeg, ok := f.source.(*reduced); ok {
		facts.Damaged = jpeg.file.Unfinished
	}
	return facts
}

// storedFacts is the fixed part of the binary form. Three texts follow, each after a
// byte of length: the format, the camera and the software.
type storedFacts struct {
	Frames               uint16
	Transparent, Damaged bool
	Depth                uint8
	Coding               Coding
	Subsampling          [2]uint8
	Carries              Metadata
	Quantisation         float32
	Taken                int64 // seconds since 1970
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Facts) MarshalBinary() ([]byte, error) { return f.AppendBinary(nil) }

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (f Facts) AppendBinary(data []byte) ([]byte, error) {
	data, err := binary.Append(data, binary.LittleEndian, storedFacts{
		Frames:       uint16(f.Frames),
		Transparent:  f.Transparent,
		Damaged:      f.Damaged,
		Depth:        uint8(f.Depth),
		Coding:       f.Coding,
		Subsampling:  [2]uint8{uint8(f.Subsampling.X), uint8(f.Subsampling.Y)},
		Carries:      f.Carries,
		Quantisation: f.Quantisation,
		Taken:        f.Taken.Unix(),
	})
	for _, text := range []string{f.Format, f.Camera, f.Software} {
		length := min(len(text), math.MaxUint8)
		data = append(append(data, uint8(length)), text[:length]...)
	}
	return data, err
}

var errShortFacts = errors.New("the stored facts of an image are cut short")

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It ignores bytes that follow the facts.
func (f *Facts) UnmarshalBinary(data []byte) error {
	var stored storedFacts
	n, err := binary.Decode(data, binary.LittleEndian, &stored)
	if err != nil {
		return errShortFacts
	}
	*f = Facts{
		Frames:       int(stored.Frames),
		Transparent:  stored.Transparent,
		Damaged:      stored.Damaged,
		Depth:        int(stored.Depth),
		Coding:       stored.Coding,
		Subsampling:  image.Pt(int(stored.Subsampling[0]), int(stored.Subsampling[1])),
		Carries:      stored.Carries,
		Quantisation: stored.Quantisation,
		Taken:        time.Unix(stored.Taken, 0).UTC(),
	}
	rest := fields(data[n:])
	for _, text := range []*string{&f.Format, &f.Camera, &f.Software} {
		if len(rest) == 0 || int(rest[0]) >= len(rest) {
			return errShortFacts
		}
		*text = string(rest.take(rest.number(1)))
	}
	return nil
}
