package picture

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Metadata is a set of the kinds of thing, other than pixels, that a plain re-save loses.
type Metadata uint16

// The kinds, whether kept in EXIF, XMP, IPTC or a format's own fields. Their values are stored.
const (
	CaptureTime Metadata = 1 << iota
	CaptureData          // camera, lens and exposure
	Place                // coordinates or a named location
	Caption              // or a title, or a person's comment
	Keywords
	Rating
	Credit        // author and copyright
	OtherNotes    // faces, develop settings, and any field that is not known to be harmless
	ColourProfile // other than sRGB
	Maps          // of gain or depth
	Payload       // a motion photo's video, layers, or other data that the file carries
)

var metadataNames = []string{
	"capture time", "capture data", "place", "caption", "keywords", "rating", "credit",
	"other notes", "colour profile", "gain or depth map", "embedded data",
}

// Names lists the kinds in m, in words for the file's owner.
func (m Metadata) Names() (names []string) {
	for bit, name := range metadataNames {
		if m&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Lacks returns the kinds of which other has a value that f has not, or has differently.
func (f *File) Lacks(other *File) (lacking Metadata) {
	held := map[noteKey]bool{}
	for _, n := range f.inventory().notes {
		held[n.key()] = true
	}
	for _, n := range other.inventory().notes {
		if !held[n.key()] {
			lacking |= n.kind
		}
	}
	return lacking
}

// A note is one value, in a form that does not depend on where the file keeps it.
type note struct {
	kind  Metadata
	value []byte
}

type noteKey struct {
	kind   Metadata
	digest [sha256.Size]byte
}

func (n note) key() noteKey { return noteKey{n.kind, sha256.Sum256(n.value)} }

// An inventory is a file's facts, and the values behind Facts.Carries.
type inventory struct {
	Facts
	notes []note
	// created is when the file was made, which stands in for a missing capture time.
	created string
	// inflated counts the bytes of compressed metadata that have been unpacked.
	inflated int
}

// These bound the memory for one file's metadata.
const (
	maxNotes     = 1 << 14
	maxTextBytes = 1 << 16 // a longer text is not tidied, and in a tag not read further
)

func (f *File) inventory() *inventory {
	if f.inventoried != nil {
		return f.inventoried
	}
	frames := f.frameHeaders()
	v := &inventory{Facts: Facts{Format: f.Format, Frames: len(frames), Depth: 8, Subsampling: image.Pt(1, 1)}}
	f.describe(v)
	if v.Carries&CaptureTime == 0 {
		v.addTime(v.created)
	}
	if len(v.notes) == maxNotes {
		v.notes = append(v.notes, note{OtherNotes, f.data}) // only the same bytes surely hold the rest
	}
	f.inventoried = v
	return v
}

func (v *inventory) add(kind Metadata, value []byte) {
	if len(value) == 0 {
		return
	}
	v.Carries |= kind
	if len(v.notes) < maxNotes {
		v.notes = append(v.notes, note{kind, value})
	}
}

func (v *inventory) addText(kind Metadata, text string) { v.add(kind, []byte(cleanText(text))) }

// addField notes a value that means something only under its name.
func (v *inventory) addField(kind Metadata, name, text string) {
	text = cleanText(text)
	if text != "" {
		v.add(kind, []byte(name+"="+text))
	}
}

// cleanText returns UTF-8 without padding. Older fields are in Latin-1 or its Windows variant.
func cleanText(text string) string {
	if len(text) > maxTextBytes {
		return text
	}
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text) // every byte decodes
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", " ")), " ")
}

// shortText is cleanText for a name that is stored with the facts.
func shortText(text string) string {
	const most = 80
	text = cleanText(text)
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// encoderComment matches what programs write of themselves in a comment field.
var encoderComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(creator: ?(gd-|xv)|lavc\d|lead technologies|intel\(r\) |applemark|ijg |libjpeg|mozjpeg|` +
		`jpeg encoder|optimi[sz]ed (by|using) |compressed by jpeg|file written by adobe|handmade software|\*$|` +
		`(gif )?(created|made|edited|resized|cropped|generated|processed|converted) (with|by|on|using) (the )?` +
		`(gimp|ezgif|https://ezgif|imagemagick|adobe|paint|inkscape|screentogif|accusoft))`)
})

func (v *inventory) addComment(text string) {
	if !encoderComment().MatchString(cleanText(text)) {
		v.addText(Caption, text)
	}
}

// timestamp matches the dates of EXIF, XMP and IPTC, up to the second.
var timestamp = regexp.MustCompile(`^(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)(?:[ T](\d\d):?(\d\d)(?::?(\d\d))?)?`)

// addTime notes a capture time and its day, so that a full time holds a bare date.
func (v *inventory) addTime(text string) {
	text = cleanText(text)
	if strings.Trim(text, "0:-/T ") == "" {
		return // a clock that was never set
	}
	parts := timestamp.FindStringSubmatch(text)
	if parts == nil {
		v.addText(CaptureTime, text)
		return
	}
	day := strings.Join(parts[1:4], "-")
	moment := fmt.Sprintf("%s %s:%s:%s", day, cmp.Or(parts[4], "00"), cmp.Or(parts[5], "00"), cmp.Or(parts[6], "00"))
	v.addText(CaptureTime, day)
	if parts[4] != "" {
		v.addText(CaptureTime, moment)
	}
	if taken, err := time.Parse(time.DateTime, moment); err == nil && v.Taken.IsZero() {
		v.Taken = taken
	}
}

// addCoordinate notes degrees, minutes and seconds to about ten metres. Cameras
// without a fix write zeros.
func (v *inventory) addCoordinate(axis string, sexagesimal []float64, hemisphere string) {
	degrees := 0.0
	for i, part := range sexagesimal {
		degrees += part / math.Pow(60, float64(i))
	}
	if strings.ContainsAny(hemisphere, "SW") {
		degrees = -degrees
	}
	if degrees != 0 {
		v.addField(Place, axis, strconv.FormatFloat(degrees, 'f', 4, 64))
	}
}

func (v *inventory) addRating(stars string) {
	if stars != "0" {
		v.addText(Rating, stars)
	}
}

// addTrailer notes bytes that are no part of the picture, unless they are padding or too few to hold anything.
func (v *inventory) addTrailer(trailer []byte) {
	const fewest = 16
	if len(bytes.Trim(trailer, "\x00\xff\r\n ")) >= fewest {
		v.add(Payload, trailer)
	}
}

// addUnknown notes a segment or chunk that is not understood, if it is too large to be a mere setting.
func (v *inventory) addUnknown(body []byte) {
	const fewest = 1024
	if len(body) >= fewest {
		v.addTrailer(body)
	}
}
