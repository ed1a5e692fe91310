package hevc

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

// digests are the start of the SHA-256 of each file's planes, as libde265 1.0 decodes them.
var digests = map[string]string{
	"10-bit-422":         "a04a50fcd64b530d",
	"444":                "ef5a348738f0aebc",
	"coarse":             "98684642ce987078",
	"fine":               "f56e146f6a60f46b",
	"grey":               "d0bfc09fcd7ec349",
	"lossless":           "e5adacac55471f74",
	"scaling-lists":      "f0302f2edf0a5e04",
	"skipped-transforms": "538eb043f3d7eca6",
	"slices":             "398965750f317ec5",
}

var claimed, fullChroma = image.Pt(200, 136), image.Pt(1, 1)

// item returns what follows the names of the two boxes that a file of one image needs.
func item(t testing.TB, name string) (config, data []byte) {
	file := testenv.Read(t, "testdata", name+".heic")
	_, config, _ = bytes.Cut(file, []byte("hvcC"))
	_, data, _ = bytes.Cut(file, []byte("mdat"))
	return config[:len(config)-len(data)], data
}

func TestPicturesAreExact(t *testing.T) {
	var d Decoder // reused, as for the tiles of a photo
	for name, want := range digests {
		config, data := item(t, name)
		p, err := d.Decode(config, data, claimed, fullChroma)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		sum, size := sha256.New(), p.Size
		for _, plane := range p.Planes {
			for y := range size.Y {
				sum.Write(plane.Pix[y*plane.Stride:][:size.X])
			}
			size = image.Pt(p.Size.X/p.Subsampling.X, p.Size.Y/p.Subsampling.Y)
		}
		if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != want {
			t.Errorf("%s: digest %s, want %s", name, got, want)
		}
	}
}

func TestUnderstatedPictureIsRefused(t *testing.T) {
	config, data := item(t, "444")
	for _, claim := range [][2]image.Point{{image.Pt(16, 16), fullChroma}, {claimed, image.Pt(2, 2)}} {
		if _, err := new(Decoder).Decode(config, data, claim[0], claim[1]); !errors.Is(err, errOversize) {
			t.Errorf("%v: %v", claim, err)
		}
	}
}

func TestCutDataIsAnError(t *testing.T) {
	config, data := item(t, "slices")
	for cut := 0; cut < len(data)-4; cut += 97 {
		if _, err := new(Decoder).Decode(config, data[:cut], claimed, fullChroma); err == nil {
			t.Errorf("cut to %d of %d bytes: no error", cut, len(data))
		}
	}
}

func TestDamageCausesNoPanic(t *testing.T) {
	var d Decoder
	for name := range digests {
		random := rand.New(rand.NewPCG(1, 2))
		config, data := item(t, name)
		for i := range 150 {
			parts := [2][]byte{bytes.Clone(config[:min(len(config), 160)]), bytes.Clone(data)}
			part := parts[i%2]
			part[random.IntN(min(len(part), 20<<(i%9)))] ^= 1 << random.IntN(8)
			_, _ = d.Decode(parts[0], parts[1], claimed, fullChroma)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for name := range digests {
		config, data := item(f, name)
		f.Add(config, data)
	}
	f.Fuzz(func(_ *testing.T, config, data []byte) { _, _ = new(Decoder).Decode(config, data, claimed, fullChroma) })
}
