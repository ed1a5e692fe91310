package fingerprint

import (
	"encoding/binary"
	"image"
	"image/color"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/draw"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func stored(t testing.TB, img image.Image) *Fingerprint {
	t.Helper()
	data := Make(picture.FromImage(img, Side))
	f, ok := Load(data)
	if !ok || len(data) > 5300 {
		t.Fatalf("a fingerprint of %d bytes; readable: %v", len(data), ok)
	}
	return f
}

// evidence is what query gives for an index that holds only indexed.
func evidence(query, indexed *Fingerprint) int { return evidenceAmong(1, query, indexed) }

// evidenceAmong is for an index of many identical files, of which a lookup reads 32.
func evidenceAmong(files int, query, indexed *Fingerprint) int {
	var votes []Vote
	images := make([]uint32, min(files, 32))
	for i := range images {
		images[i] = uint32(i)
	}
	for _, lookup := range query.AppendLookups(nil, UsualReach) {
		for _, word := range indexed.Words() {
			if word.List == lookup.List && lookup.Distance(word.Code) <= lookup.Radius(files) {
				votes = AppendVotes(votes, lookup, slices.Repeat([]uint32{word.Code}, len(images)), images, files)
			}
		}
	}
	for _, candidate := range Candidates(votes, 1, 1) {
		return candidate.Evidence
	}
	return 0
}

func TestTheSinesAreThoseOfTheBasis(t *testing.T) {
	var want uint64
	term := 0
	for _, order := range harmonics().orders {
		if order > 0 {
			term++
			want |= 1 << term
		}
		term++
	}
	if sines != want || handedness != bits.TrailingZeros64(want) {
		t.Errorf("the sines are %#x", want)
	}
}

func TestNearAgreesWithItsPlainTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		lookup, count, radius := Lookup{Word{Code: random.Uint32()}, random.Uint32()}, random.IntN(65), random.IntN(mostRadius+1)
		var postings []byte
		for range count + random.IntN(9) {
			flipped := random.Uint64() & random.Uint64() & random.Uint64()
			postings = binary.LittleEndian.AppendUint64(postings, uint64(lookup.Code)<<32^flipped)
		}
		postings = postings[: count*postingBytes : len(postings)]
		if got, want := lookup.Near(postings, radius), lookup.nearPlain(postings, radius); got != want {
			t.Fatalf("among %d postings, got %b, want %b", count, got, want)
		}
	}
}

func TestEditedCopiesAreFoundAndOthersAreNot(t *testing.T) {
	for i, kind := range edit.Kinds {
		photo := scene.Draw(uint64(i), 480, 320)
		original, copied := stored(t, photo), stored(t, edit.Apply(photo, kind, 1))
		if _, aligned := Align(copied, original); !aligned || evidence(copied, original) < FairEvidence {
			t.Errorf("%s: aligned %v, evidence %d", kind, aligned, evidence(copied, original))
		}
		if match, aligned := Align(copied, stored(t, scene.Draw(uint64(i+101), 480, 320))); aligned {
			t.Errorf("%s: aligned with another picture, at %.2f", kind, match.Score)
		}
	}
}

func TestACropFindsAPictureThatIsIndexedVeryOften(t *testing.T) {
	photo := scene.Draw(3, 480, 320)
	if got := evidenceAmong(20_000, stored(t, edit.Apply(photo, edit.Cropped, 1)), stored(t, photo)); got < 120 {
		t.Errorf("the evidence is %d", got)
	}
}

func TestAMatchSaysWhereThePictureLies(t *testing.T) {
	photo, page := scene.Draw(3, 480, 320), specimen.Plain(1200, 800, color.White)
	draw.CatmullRom.Scale(page, image.Rect(600, 200, 1080, 520), photo, photo.Rect, draw.Src, nil)
	specimen.Text(page, 40, 100, 40, color.Black, "Look at what I found")
	want := plane.Stretch(plane.Place{X: 0.4, Y: 0.4}, plane.Place{X: 0.5, Y: 0.25})
	for _, f := range []*Fingerprint{stored(t, page), Detailed(picture.FromImage(page, DetailedSide))} {
		if match, aligned := Align(stored(t, photo), f); !aligned || match.Placement.Gap(want) > 0.02 {
			t.Errorf("aligned %v, at %.2f", aligned, match.Placement)
		}
	}
}

func TestPicturesWithoutKeypointsFindTheirCopies(t *testing.T) {
	flag := specimen.Box(specimen.Box(specimen.Plain(900, 600, color.White), image.Rect(0, 0, 300, 600), color.RGBA{0, 80, 160, 255}),
		image.Rect(600, 0, 900, 600), color.RGBA{230, 60, 50, 255})
	sky := specimen.Plain(600, 400, color.White)
	for y := range 400 {
		specimen.Box(sky, image.Rect(0, y, 600, y+1), color.RGBA{uint8(60 + y/4), uint8(120 + y/5), 230, 255})
	}
	pictures := []*image.RGBA{flag, sky, specimen.Plain(300, 200, color.RGBA{200, 30, 30, 255}), specimen.Plain(300, 200, color.RGBA{30, 30, 200, 255})}
	for i, img := range pictures {
		small := stored(t, specimen.Decode(specimen.JPEG(specimen.Scaled(img, 0.4), 80)))
		for j, other := range pictures {
			_, aligned := Align(small, stored(t, other))
			if found := aligned && evidence(small, stored(t, other)) >= FairEvidence; found != (i == j) {
				t.Errorf("a copy of picture %d against picture %d: found is %v", i, j, found)
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, size := range []image.Point{{300, 200}, {1, 1}, {900, 1}, {3, 900}} {
		f.Add(Make(picture.FromImage(specimen.Scaled(scene.Draw(1, 64, 64), 1).SubImage(image.Rectangle{Max: size}), Side)))
		f.Add(Make(picture.FromImage(specimen.Plain(size.X, size.Y, color.Black), Side)))
	}
	known := stored(f, scene.Draw(1, 300, 200))
	f.Fuzz(func(t *testing.T, data []byte) {
		if loaded, ok := Load(data); ok {
			match, _ := Align(loaded, known)
			if !(match.Score >= 0 && match.Score <= 1.001) || len(loaded.AppendLookups(nil, LongReach)) == 0 {
				t.Errorf("score %v", match.Score)
			}
		}
	})
}
