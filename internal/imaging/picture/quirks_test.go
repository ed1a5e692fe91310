package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/webp"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

const afterPNGHeader = 33

func withChunk(file []byte, kind, body string) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), kind+body...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	return slices.Concat(file[:afterPNGHeader], chunk, file[afterPNGHeader:])
}

func TestFilesThatViewersShowAreRead(t *testing.T) {
	img := scene.Draw(3, 300, 200)
	plainPNG, plainGIF, plainJPEG := encode(t, "png", img), encode(t, "gif", img), encode(t, "jpeg", img)
	progressive := testenv.Read(t, "../jpegscale/testdata/progressive.jpg")
	less := func(data []byte, n int) []byte { return data[:len(data)-n] }

	badProfile := withChunk(plainPNG, "iCCP", "name\x00\x00data")
	badProfile[afterPNGHeader+9]++
	taller := image.NewRGBA(image.Rect(0, 0, 300, 201))
	copy(taller.Pix, img.Pix)
	extraRow := encode(t, "png", taller)
	binary.BigEndian.PutUint32(extraRow[20:], 200)
	binary.BigEndian.PutUint32(extraRow[29:], crc32.ChecksumIEEE(extraRow[12:29]))
	narrowScreen := bytes.Clone(plainGIF)
	narrowScreen[6]--
	turned := withEXIF(plainJPEG, directory(274, 6))

	for name, c := range map[string]struct {
		flawed, clean []byte
		damaged       bool
	}{
		"a bad checksum in a profile": {badProfile, plainPNG, true},
		"an extra row":                {extraRow, plainPNG, false},
		"a misplaced tRNS":            {withChunk(plainPNG, "tRNS", "\x00"), plainPNG, false},
		"no IEND":                     {less(plainPNG, 12), plainPNG, true},
		"a short PNG":                 {less(plainPNG, 200), plainPNG, true},
		"a frame over its screen":     {narrowScreen, plainGIF, false},
		"no GIF trailer":              {less(plainGIF, 1), plainGIF, true},
		"a short GIF":                 {less(plainGIF, 100), plainGIF, true},
		"a short JPEG":                {less(plainJPEG, 12), plainJPEG, true},
		"a short scan":                {slices.Concat(less(plainJPEG, 5), []byte{0xff, 0xd9}), plainJPEG, true},
		"progressive without its end": {less(progressive, 2), progressive, true},
		"a short progressive JPEG":    {less(progressive, 40), progressive, true},
		"a fill byte before APP1":     {slices.Insert(bytes.Clone(turned), 2, 0xff), turned, false},
	} {
		for _, side := range []int{16, 300} {
			f := mustOpen(t, c.flawed)
			p, err := f.Picture(side)
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			if d := distance(p, mustLoad(t, c.clean, side)); f.Facts().Damaged != c.damaged || d > 1 || d > 0 && !c.damaged {
				t.Errorf("%s: off by %.2f levels; damaged: %v", name, d, f.Facts().Damaged)
			}
		}
	}
}

func TestCorruptPNGDataIsRefused(t *testing.T) {
	data := encode(t, "png", scene.Draw(3, 99, 67))
	data[len(data)/2]++
	if _, err := load(data, 16); err == nil {
		t.Error("no error")
	}
}

func TestDecodersAgreeWithTheStandardOnes(t *testing.T) {
	byFolder := map[string]func(*bytes.Reader) (image.Image, error){
		"pngsuite": func(r *bytes.Reader) (image.Image, error) { return png.Decode(r) },
		"gif":      func(r *bytes.Reader) (image.Image, error) { return gif.Decode(r) },
		"webp":     func(r *bytes.Reader) (image.Image, error) { return webp.Decode(r) },
	}
	for format, decode := range byFolder {
		compared := 0
		for name, data := range readAll(t, testenv.Data(t, "formats"), format, "*") {
			f := mustOpen(t, data)
			if f.Width*f.Height > 300_000 || f.orientation != (orientation{}) {
				continue
			}
			img, err := decode(bytes.NewReader(data))
			if err != nil {
				continue // an animated WebP
			}
			whole, most := image.Rect(0, 0, f.Width, f.Height), 0.0
			if facts := f.Facts(); facts.Depth == 16 && facts.Transparent {
				most = 1 // the standard library multiplies by alpha before it drops the low bytes
			}
			if d := distance(mustLoad(t, data, max(f.Width, f.Height)), rasterOf(img, whole, &video601).picture(whole, whole.Max)); d > most {
				t.Errorf("%s: off by %.2f levels", name, d)
			}
			compared++
		}
		if compared < 5 {
			t.Errorf("only %d files of %s", compared, format)
		}
	}
}

func TestPaethKernelHasItsTwinsResult(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for step := 1; step <= 8; step++ {
		for pixels := 1; pixels < 40; pixels++ {
			row, above := make([]uint8, step*pixels), make([]uint8, step*pixels)
			_, _ = random.Read(row)
			_, _ = random.Read(above)
			want := bytes.Clone(row)
			paethPlain(want, above, step, step)
			if unfilterPaeth(row, above, step); !bytes.Equal(row, want) {
				t.Fatalf("%d pixels of %d bytes differ", pixels, step)
			}
		}
	}
}

func TestBackdropShowsThePicture(t *testing.T) {
	for name, c := range map[string]struct {
		paint  color.NRGBA
		area   image.Rectangle
		corner uint8
	}{
		"a white logo":        {color.NRGBA{255, 255, 255, 255}, image.Rect(10, 10, 30, 20), 0},
		"a cream logo":        {color.NRGBA{250, 245, 230, 200}, image.Rect(10, 10, 30, 20), 0},
		"a yellow logo":       {color.NRGBA{255, 255, 0, 255}, image.Rect(10, 10, 30, 20), 255},
		"a faint shadow":      {color.NRGBA{0, 0, 0, 20}, image.Rect(10, 10, 30, 20), 255},
		"a page with an edge": {color.NRGBA{255, 255, 255, 255}, image.Rect(1, 0, 40, 30), 255},
		"nothing":             {color.NRGBA{}, image.Rectangle{}, 255},
	} {
		img := image.NewNRGBA(image.Rect(0, 0, 40, 30))
		draw.Draw(img, c.area, image.NewUniform(c.paint), image.Point{}, draw.Src)
		data := encode(t, "png", img)
		if got := mustLoad(t, data, 40).G[0]; got != c.corner {
			t.Errorf("%s lies on %d", name, got)
		}
		if got := allFrames(t, mustOpen(t, data), 0)[0].G[0]; got != 255 {
			t.Errorf("%s: its frame lies on %d", name, got)
		}
	}
}
