package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

// readAll returns the files that match a pattern, by their names.
func readAll(t testing.TB, pattern ...string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	for _, path := range testenv.Paths(t, pattern...) {
		files[filepath.Base(path)] = testenv.Read(t, path)
	}
	return files
}

var encoders = map[string]func(io.Writer, image.Image) error{
	"png": png.Encode,
	"bmp": bmp.Encode,
	"gif": func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
	"tiff": func(w io.Writer, m image.Image) error {
		return tiff.Encode(w, m, &tiff.Options{Compression: tiff.Deflate})
	},
	"jpeg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, &jpeg.Options{Quality: 95}) },
}

func encode(t testing.TB, format string, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := encoders[format](&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func converted[T draw.Image](dst T, src image.Image) T {
	draw.FloydSteinberg.Draw(dst, dst.Bounds(), src, image.Point{})
	return dst
}

// samples is the scene of testdata, in every form at hand.
func samples(t testing.TB) map[string][]byte {
	files, img := readAll(t, "testdata/*.*"), scene.Draw(3, 99, 67)
	delete(files, "README.md")
	for format := range encoders {
		files["plain."+format] = encode(t, format, img)
	}
	for _, format := range []string{"png", "tiff"} {
		files["16-bit."+format] = encode(t, format, converted(image.NewNRGBA64(img.Rect), img))
		files["palette."+format] = encode(t, format, converted(image.NewPaletted(img.Rect, palette.Plan9), img))
	}
	return files
}

func load(data []byte, side int) (*Picture, error) {
	f, err := Open(data)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Picture(side)
}

func mustOpen(t testing.TB, data []byte) *File {
	t.Helper()
	f, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func mustLoad(t testing.TB, data []byte, side int) *Picture {
	t.Helper()
	p, err := load(data, side)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// distance is the mean difference in levels, or infinite between different shapes.
func distance(a, b *Picture) float64 {
	if a.Width != b.Width || a.Height != b.Height {
		return math.Inf(1)
	}
	x, y, total := slices.Concat(a.R, a.G, a.B), slices.Concat(b.R, b.G, b.B), 0.0
	for i := range x {
		total += math.Abs(float64(x[i]) - float64(y[i]))
	}
	return total / float64(len(x))
}

func TestEveryFormGivesThePicture(t *testing.T) {
	for name, data := range samples(t) {
		t.Run(name, func(t *testing.T) {
			want := scene.Draw(3, 99, 67)
			switch {
			case strings.HasPrefix(name, "hole"):
				draw.Draw(want, image.Rect(32, 16, 64, 48), image.White, image.Point{}, draw.Src)
			case strings.HasPrefix(name, "fax"):
				draw.Draw(want, want.Rect, image.White, image.Point{}, draw.Src)
				draw.Draw(want, image.Rect(0, 0, 30, 67), image.Black, image.Point{}, draw.Src)
			}
			f, err := Open(data)
			if err != nil {
				t.Fatal(err)
			}
			if ext := filepath.Ext(name)[1:]; f.Width != 99 || f.Height != 67 || f.Format[:2] != ext[:2] {
				t.Errorf("opened as a %d×%d %s", f.Width, f.Height, f.Format)
			}
			if d := distance(mustLoad(t, data, 16), FromImage(want, 16)); d > 2 {
				t.Errorf("off by %.2f levels", d)
			}
		})
	}
}

func TestHiddenColoursChangeNothing(t *testing.T) {
	bounds := image.Rect(0, 0, 40, 30)
	for _, format := range []string{"png", "tiff"} {
		for _, canvas := range []func(hidden color.NRGBA) draw.Image{
			func(color.NRGBA) draw.Image { return image.NewNRGBA(bounds) },
			func(color.NRGBA) draw.Image { return image.NewNRGBA64(bounds) },
			func(hidden color.NRGBA) draw.Image {
				if format == "tiff" {
					return image.NewRGBA(bounds) // its palettes are opaque
				}
				return image.NewPaletted(bounds, color.Palette{hidden, color.NRGBA{A: 128}})
			},
		} {
			hidden := color.NRGBA{R: 255, B: 90}
			img := canvas(hidden)
			for i := range bounds.Dx() * bounds.Dy() {
				if deep, ok := img.(*image.NRGBA64); ok && i%2 == 0 {
					deep.SetNRGBA64(i%40, i/40, color.NRGBA64{R: 0xffff})
				} else {
					img.Set(i%40, i/40, [...]color.NRGBA{hidden, {A: 128}}[i%2])
				}
			}
			p := mustLoad(t, encode(t, format, img), 20)
			if levels := slices.Compact(slices.Concat(p.R, p.G, p.B)); !slices.Equal(levels, []uint8{191}) {
				t.Errorf("%s from %T: levels %v, want the mean of 255 and 127", format, img, levels)
			}
		}
	}
}

func TestFirstFrameLiesOnWhite(t *testing.T) {
	frame := func(r image.Rectangle) *image.Paletted { return image.NewPaletted(r, color.Palette{color.Black}) }
	var file bytes.Buffer
	err := gif.EncodeAll(&file, &gif.GIF{
		Image:  []*image.Paletted{frame(image.Rect(1, 1, 3, 2)), frame(image.Rect(0, 0, 4, 2))},
		Delay:  []int{1, 1},
		Config: image.Config{Width: 4, Height: 2},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := mustLoad(t, file.Bytes(), 4).G; !slices.Equal(got, []uint8{255, 255, 255, 255, 255, 0, 0, 255}) {
		t.Errorf("got %v", got)
	}
}

// directory is a TIFF file or EXIF block with the given tags, in order, and values.
func directory(tagsAndValues ...uint16) []byte {
	out := append([]byte("II*\x00\x08\x00\x00\x00"), byte(len(tagsAndValues)/2), 0)
	for entry := range slices.Chunk(tagsAndValues, 2) {
		out, _ = binary.Append(out, binary.LittleEndian, []uint16{entry[0], 3, 1, 0, entry[1], 0})
	}
	return append(out, 0, 0, 0, 0)
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		"": "empty",
		"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n": "Git LFS",
		`<svg xmlns="http://www.w3.org/2000/svg"></svg>`:                      "SVG",
		"%PDF-1.7\n":                                      "PDF",
		"\xff\x0a\x00":                                    "JXL",
		"8BPS\x00\x01":                                    "PSD",
		"BMW sales, 2020\nup a little\n":                  "text, not an image",
		"<!DOCTYPE html><html></html>":                    "HTML",
		"\x00\x00\x00\x14ftypmp42\x00\x00\x00\x00mp42":    "video/mp4",
		"\x00\x00\x00\x14ftypcrx \x00\x00\x00\x01crx ":    "camera raw",
		"II*\x00\x10\x00\x00\x00CR\x02\x00":               "camera raw",
		"FUJIFILMCCD-RAW 0201":                            "camera raw",
		string(directory(256, 8, 257, 8, 50706, 1)):       "camera raw",
		string(directory(254, 1, 256, 8, 257, 8, 271, 0)): "camera raw",
		"II+\x00\x08\x00":                                 "BigTIFF",
		"\x01\x02\x03\x00":                                "unknown format",
	} {
		if _, err := Open([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want a mention of %s", data, err, want)
		}
	}
}

func TestRealFiles(t *testing.T) {
	refused := map[string]string{
		"testimgari.jpg": "arithmetic-coded JPEG", "testorig12.jpg": "12-bit JPEG",
		"hopper_bigtiff.tif": "BigTIFF", "tiff_tiled_planar_lzw.tiff": "separate planes",
		"hpredict_cmyk.tiff": "CMYK TIFF with an alpha channel",
		"rgb32f_bw.tiff":     "32-bit samples", "rgb32f_color.tiff": "32-bit samples",
	}
	files := readAll(t, testenv.Data(t, "formats"), "*", "*")
	delete(files, "10bit-HDR-P3-nclx.avif") // seconds and gigabytes
	pictures := map[string]*Picture{}
	for name, data := range files {
		p, err := load(data, 16)
		if want, ok := refused[name]; (err != nil) != ok || ok && !strings.Contains(err.Error(), want) {
			t.Fatalf("%s: %v", name, err)
		}
		pictures[name] = p
	}
	for _, alike := range [][]string{
		{"hopper.jpg", "hopper.bmp", "hopper.gif", "hopper.webp", "hopper.avif", "hopper.tif", "hopper_jpg.tif", "hopper_lzw.tif", "hopper_orientation_6.webp"},
		{"Landscape_1.jpg", "Landscape_0.jpg", "Landscape_2.jpg", "Landscape_3.jpg", "Landscape_4.jpg", "Landscape_5.jpg", "Landscape_6.jpg", "Landscape_7.jpg", "Landscape_8.jpg"},
		{"rot1mir0.avif", "rot2mir1.avif"},
		{"V3_R5_G6_B5.bmp", "V3_A1_R5_G5_B5.bmp", "V3_R5_G6_B5_Top_Down.bmp"},
		{"rgb24.bmp", "rgb32bf.bmp", "rgb16-565.bmp"},
	} {
		for _, name := range alike[1:] {
			if d := distance(pictures[alike[0]], pictures[name]); d > 3 {
				t.Errorf("%s is %.2f levels from %s", name, d, alike[0])
			}
		}
	}
}

func TestJPEGColoursAgreeWithStandardDecoder(t *testing.T) {
	for name, data := range readAll(t, testenv.Data(t, "formats"), "jpeg", "*") {
		if c, err := jpeg.DecodeConfig(bytes.NewReader(data)); err != nil || c.Width > 1000 {
			continue
		}
		if img, err := jpeg.Decode(bytes.NewReader(data)); err == nil {
			side := max(img.Bounds().Dx(), img.Bounds().Dy())
			if d := distance(mustLoad(t, data, side), FromImage(img, side)); d > 1 {
				t.Errorf("%s: off by %.2f levels", name, d)
			}
		}
	}
}
