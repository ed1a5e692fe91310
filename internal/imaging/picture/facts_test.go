package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/scene"
)

type field struct {
	tag   uint16
	value any // a string, fractions, or the fields of a directory
}

// exifBlock lays out directories as a camera does.
func exifBlock(first ...field) []byte {
	order, file := binary.LittleEndian, []byte("II*\x00....")
	var write func([]field) uint32
	write = func(fields []field) uint32 {
		entries := order.AppendUint16(nil, uint16(len(fields)))
		for _, f := range fields {
			kind, count, offset := uint16(2), 1, uint32(len(file))
			switch v := f.value.(type) {
			case string:
				count = len(v) + 4 // so that it is never in the entry itself
				file = append(append(file, v...), 0, 0, 0, 0)
			case [][2]uint32:
				kind, count = 5, len(v)
				file, _ = binary.Append(file, order, v)
			case []field:
				kind, offset = 4, write(v)
			}
			entries = order.AppendUint16(order.AppendUint16(entries, f.tag), kind)
			entries = order.AppendUint32(order.AppendUint32(entries, uint32(count)), offset)
		}
		file = append(append(file, entries...), 0, 0, 0, 0)
		return uint32(len(file) - len(entries) - 4)
	}
	offset := write(first)
	order.PutUint32(file[4:], offset)
	return file
}

var bare = scene.JPEG(1, 60, 40)

func withSegment(file []byte, marker byte, body string) []byte {
	return slices.Concat(file[:2], binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), []byte(body), file[2:])
}

func withXMP(file []byte, properties string) []byte {
	return withSegment(file, markerEXIF, nsBasic+"\x00"+`<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="any"><rdf:RDF xmlns:rdf="`+nsRDF+`">`+
		`<rdf:Description rdf:about="" xmlns:dc="`+nsDublin+`" xmlns:xmp="`+nsBasic+`" xmlns:exif="`+nsEXIF+`" xmlns:mm="`+nsBasic+`mm/" xmlns:other="urn:other">`+
		properties+`</rdf:Description></rdf:RDF></x:xmpmeta>`)
}

func withIPTC(file []byte, id byte, value string) []byte {
	dataset := string([]byte{0x1c, 2, id, 0, byte(len(value))}) + value
	return withSegment(file, markerPhotoshop, "Photoshop 3.0\x008BIM\x04\x04\x00\x00\x00\x00\x00"+string([]byte{byte(len(dataset))})+dataset)
}

func takenAt(moment string) field { return field{tagCaptureDirectory, []field{{tagTaken, moment}}} }

func latitude(hemisphere string) field {
	return field{tagGPSDirectory, []field{{1, hemisphere}, {2, [][2]uint32{{48, 1}, {7, 1}, {300, 10}}}}}
}

// described is a photo with metadata in all three standards.
func described() []byte {
	exif := exifBlock(field{tagMake, "NIKON CORPORATION"}, field{tagModel, "NIKON D90"}, field{tagSoftware, "Editor 2"}, takenAt("2020:02:03 04:05:06"), latitude("N"))
	return withIPTC(withXMP(withEXIF(bare, exif), `<xmp:Rating>4</xmp:Rating>`), 25, "harbour")
}

func TestFactsSurviveStorage(t *testing.T) {
	want := Facts{
		Format: "jpeg", Frames: 1, Depth: 8, Subsampling: image.Pt(2, 2),
		Taken: time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC), Camera: "NIKON D90", Software: "Editor 2",
		Carries: CaptureTime | CaptureData | Place | Rating | Keywords,
	}
	got := mustOpen(t, described()).Facts()
	want.Quantisation = got.Quantisation
	if got != want || got.Quantisation < 1 {
		t.Errorf("got %+v", got)
	}
	for _, facts := range []Facts{got, {}, {Transparent: true, Damaged: true, Coding: Palette, Frames: maxFrames + 1}} {
		stored, _ := facts.MarshalBinary()
		var read Facts
		if err := read.UnmarshalBinary(stored); err != nil || read != facts {
			t.Errorf("%+v became %+v, %v", facts, read, err)
		}
		for cut := range stored {
			if read.UnmarshalBinary(stored[:cut]) == nil {
				t.Errorf("%d of %d bytes were accepted", cut, len(stored))
			}
		}
	}
}

func TestCodingAndDepth(t *testing.T) {
	files := samples(t)
	for name, want := range map[string][2]int{
		"plain.png": {int(Lossless), 8}, "16-bit.png": {int(Lossless), 16}, "palette.png": {int(Palette), 8}, "plain.gif": {int(Palette), 8},
		"16-bit.tiff": {int(Lossless), 16}, "fax-group4.tif": {int(Lossless), 1}, "plain.bmp": {int(Lossless), 8},
		"hole.webp": {int(Lossy), 8}, "hole-lossless.webp": {int(Lossless), 8}, "10-bit-709.heic": {int(Lossy), 10}, "10-bit-709.avif": {int(Lossy), 10},
	} {
		if f := mustOpen(t, files[name]).Facts(); [2]int{int(f.Coding), f.Depth} != want || f.Carries != 0 {
			t.Errorf("%s: %+v", name, f)
		}
	}
}

func TestWhatDeletingWouldLose(t *testing.T) {
	exif := func(fields ...field) []byte { return withEXIF(bare, exifBlock(fields...)) }
	video := func(content string) []byte {
		return slices.Concat(bare, []byte("\x00\x00\x00\x18ftypmp42 and "+content))
	}
	inPNG := func(kind, body string) []byte {
		return withChunk(encode(t, "png", image.NewGray(image.Rect(0, 0, 1, 1))), kind, body)
	}
	for name, c := range map[string]struct {
		keeper, other []byte
		lost          Metadata
	}{
		"a plain re-save":      {described(), bare, 0},
		"everything":           {bare, described(), CaptureTime | CaptureData | Place | Rating | Keywords},
		"a corrected date":     {described(), exif(takenAt("2020:02:03 05:05:06")), CaptureTime},
		"the date in XMP":      {described(), withXMP(bare, `<exif:DateTimeOriginal>2020-02-03T04:05:06</exif:DateTimeOriginal>`), 0},
		"the day in IPTC":      {described(), withIPTC(bare, 55, "20200203"), 0},
		"the date in a PNG":    {bare, inPNG("eXIf", string(exifBlock(takenAt("2020:02:03 04:05:06")))), CaptureTime},
		"an unset clock":       {bare, exif(takenAt("0000:00:00 00:00:00")), 0},
		"another place":        {described(), exif(latitude("S")), Place},
		"an altitude":          {described(), exif(field{tagGPSDirectory, []field{{6, [][2]uint32{{2962, 1}}}}}), Place},
		"the camera's owner":   {described(), exif(field{tagCaptureDirectory, []field{{0xa430, "A. Owner"}}}), Credit},
		"the place in XMP":     {described(), withXMP(bare, `<exif:GPSLatitude>48,7.5N</exif:GPSLatitude>`), 0},
		"the keyword in XMP":   {described(), withXMP(bare, `<dc:subject><rdf:Bag><rdf:li>harbour</rdf:li></rdf:Bag></dc:subject>`), 0},
		"one more keyword":     {described(), withIPTC(described(), 25, "dusk"), Keywords},
		"another rating":       {described(), withXMP(bare, `<xmp:Rating>5</xmp:Rating>`), Rating},
		"a caption in Latin-1": {withXMP(bare, `<dc:description>café</dc:description>`), withIPTC(bare, 120, "caf\xe9"), 0},
		"a person's comment":   {described(), withSegment(bare, markerComment, "Made with love by Ann"), Caption},
		"a PNG's own text":     {bare, inPNG("tEXt", "parameters\x00a red boat"), OtherNotes},
		"a named face":         {described(), withXMP(bare, `<other:Faces><rdf:Description other:Name="Ann"/></other:Faces>`), OtherNotes},
		"broken XMP":           {described(), withXMP(bare, `<dc:title>`), OtherNotes},
		"a motion photo":       {described(), video("a wave"), Payload},
		"another motion photo": {video("a nod"), video("a wave"), Payload},
		"the same motion":      {withIPTC(video("a wave"), 25, "sea"), video("a wave"), 0},
		"a profile":            {bare, withSegment(bare, markerProfile, "ICC_PROFILE\x00\x01\x01"+strings.Repeat("x", 200)), ColourProfile},
		"padding":              {bare, slices.Concat(bare, make([]byte, 500)), 0},
		"an encoder's comment": {bare, withSegment(bare, markerComment, "CREATOR: gd-jpeg v1.0 (using IJG JPEG v62), quality = 90"), 0},
		"a program's traces": {bare, withXMP(exif(field{tagSoftware, "Editor 3"}, field{tagModified, "2024:01:01 00:00:01"}),
			`<xmp:CreatorTool>Editor</xmp:CreatorTool><mm:InstanceID>1</mm:InstanceID><exif:PixelXDimension>60</exif:PixelXDimension>`), 0},
	} {
		keeper, other := mustOpen(t, c.keeper), mustOpen(t, c.other)
		if got := keeper.Lacks(other); got != c.lost || other.Lacks(mustOpen(t, bytes.Clone(c.other))) != 0 {
			t.Errorf("%s: loses %v, want %v", name, got.Names(), c.lost.Names())
		}
	}
}

func TestGainMapIsNoFrame(t *testing.T) {
	mpo := readAll(t, "testdata/other/three.mpo")["three.mpo"]
	// The last image names itself, in the place of its JFIF header.
	copy(mpo[bytes.LastIndex(mpo, []byte("JFIF")):], "HDRGainMap")
	if f := mustOpen(t, mpo).Facts(); f.Frames != 2 || f.Carries != Maps {
		t.Errorf("got %+v", f)
	}
}

func TestLumaStepsAreUpright(t *testing.T) {
	stored, _, _ := mustOpen(t, bare).LumaSteps()
	turned, origin, ok := mustOpen(t, withEXIF(bare, directory(274, 8))).LumaSteps()
	if !ok || origin != image.Pt(0, 60%8) || stored[7] <= stored[56]/2 || stored[7] >= stored[56] || turned[7] != stored[56] {
		t.Errorf("stored %v, turned %v from %v", stored, turned, origin)
	}
}

// Facts and FramesMemory have no error to return, so no damage may make them panic.
func TestDamagedHeadersCauseNoPanic(t *testing.T) {
	files := readAll(t, "testdata/other/*")
	files["described"] = described()
	for _, data := range files {
		random := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			damaged := bytes.Clone(data)
			for range 1 + random.IntN(3) {
				damaged[random.IntN(min(len(data), 2500))] = [...]byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
			}
			if f, err := Open(damaged); err == nil && (f.Facts().Frames < 1 || f.FramesMemory(0) < 0) {
				t.Fatalf("got %+v", f.Facts())
			}
		}
	}
}
