// Package fingerprint finds the images that were made from one picture, from a few
// kilobytes about each: its keypoints and a thumbnail. Words lead from a fingerprint
// to candidates, and Align says where one picture lies in another.
// docs/matching.md explains each step.
package fingerprint

import (
	"encoding/binary"
	"image"
	"math"
	"sync"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	// Side is the longer side of the picture that Make takes.
	Side = 384
	// DetailedSide is the longer side of the picture that Detailed takes.
	DetailedSide = 2 * Side
	// Revision changes whenever Make's bytes, or the words of a fingerprint, do.
	Revision = 1

	storedKeypoints   = 144
	detailedKeypoints = 720
)

// A Fingerprint is what is known of one picture. It is safe for concurrent use.
type Fingerprint struct {
	size      image.Point
	keypoints []keypoint // the best first
	thumbnail thumbnail

	vectorsOnce sync.Once
	vectors     []byte
}

// Make returns the stored fingerprint of a picture whose longer side is Side.
func Make(pic *picture.Picture) []byte { return take(pic, storedKeypoints).encode() }

// Detailed returns a fingerprint with many more keypoints than are stored, of a picture
// whose longer side is DetailedSide. It finds an image that is only a small part of this one.
func Detailed(pic *picture.Picture) *Fingerprint { return take(pic, detailedKeypoints) }

// HasKeypoints is false of a blank picture, and of a few others that are as plain.
func (f *Fingerprint) HasKeypoints() bool { return len(f.keypoints) > 0 }

func take(pic *picture.Picture, count int) *Fingerprint {
	f := &Fingerprint{size: image.Pt(pic.Width, pic.Height)}
	if min(pic.Width, pic.Height) < 2 {
		f.thumbnail = newThumbnail(pic, plane.FromBytes(pic.Grey(), pic.Width, image.Rectangle{Max: f.size}))
		return f
	}
	half := halve(pic.Grey(), f.size)
	f.thumbnail = newThumbnail(pic, half)
	// On a page or a screen, the pictures that matter are small.
	if count == storedKeypoints && isMostlyFlat(half) {
		f.keypoints = findKeypoints(plane.FromBytes(pic.Grey(), pic.Width, image.Rectangle{Max: f.size}), 1, f.size, count)
	} else {
		f.keypoints = findKeypoints(half, 2, f.size, count)
	}
	return f
}

func isMostlyFlat(luma plane.Plane) bool {
	flat, seen := 0, 0
	for i := 0; i+luma.Width+1 < len(luma.Pix); i += 7 {
		if plane.Abs(luma.Pix[i]-luma.Pix[i+luma.Width+1]) < 0.5 {
			flat++
		}
		seen++
	}
	return 2*flat > seen
}

// The stored form is the picture's width and height, the thumbnail, and the keypoints.
const (
	headerBytes   = 4
	keypointBytes = 5 + terms/2

	positionSteps = 1<<12 - 1 // along the longer side
	scaleSteps    = 24        // in an octave
)

func (f *Fingerprint) encode() []byte {
	data := make([]byte, 0, headerBytes+thumbnailBytes+len(f.keypoints)*keypointBytes)
	data = binary.LittleEndian.AppendUint16(data, uint16(f.size.X))
	data = binary.LittleEndian.AppendUint16(data, uint16(f.size.Y))
	data = f.thumbnail.append(data)
	for _, k := range f.keypoints {
		x, y := uint32(k.x*positionSteps+0.5), uint32(k.y*positionSteps+0.5)
		scale := uint32(math.Round(-scaleSteps * math.Log2(float64(k.scale))))
		data = binary.LittleEndian.AppendUint32(data, x|y<<12|scale<<24)
		data = append(data, turnOf(k.angle))
		for i := 0; i < terms; i += 2 {
			data = append(data, byte(k.descriptor[i]+15)/2|byte(k.descriptor[i+1]+15)/2<<4)
		}
	}
	return data
}

// turnOf returns an angle in 256ths of a turn.
func turnOf(angle float32) byte { return byte(int(math.Round(float64(angle) * 128 / math.Pi))) }

// Load reads what Make returned. It reports false for other bytes.
func Load(data []byte) (*Fingerprint, bool) {
	t, ok := readThumbnail(data)
	if !ok || (len(data)-headerBytes-thumbnailBytes)%keypointBytes != 0 {
		return nil, false
	}
	f := &Fingerprint{thumbnail: t, size: image.Pt(int(binary.LittleEndian.Uint16(data)), int(binary.LittleEndian.Uint16(data[2:])))}
	if f.size.X == 0 || f.size.Y == 0 {
		return nil, false
	}
	data = data[headerBytes+thumbnailBytes:]
	f.keypoints = make([]keypoint, len(data)/keypointBytes)
	for n := range f.keypoints {
		k, stored := &f.keypoints[n], data[n*keypointBytes:][:keypointBytes]
		packed := binary.LittleEndian.Uint32(stored)
		k.x = float32(packed&positionSteps) / positionSteps
		k.y = float32(packed>>12&positionSteps) / positionSteps
		k.scale = storedScales[packed>>24]
		k.angle = float32(int8(stored[4])) * math.Pi / 128
		for i, pair := range stored[5:] {
			k.descriptor[2*i] = int8(pair&15)*2 - 15
			k.descriptor[2*i+1] = int8(pair>>4)*2 - 15
		}
	}
	return f, true
}

var storedScales = func() (scales [256]float32) {
	for i := range scales {
		scales[i] = float32(math.Exp2(-float64(i) / scaleSteps))
	}
	return scales
}()

// toPlaces takes a keypoint's position to its place in the picture.
func (f *Fingerprint) toPlaces() plane.Projection {
	side := float64(max(f.size.X, f.size.Y))
	return plane.Stretch(plane.Place{X: side / float64(f.size.X), Y: side / float64(f.size.Y)}, plane.Place{})
}
