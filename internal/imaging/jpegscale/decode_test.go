package jpegscale

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func fixtures(t testing.TB) map[string][]byte {
	files := map[string][]byte{"baseline": scene.JPEG(3, 99, 67)}
	for _, path := range testenv.Paths(t, "testdata/*.jpg") {
		files[path] = testenv.Read(t, path)
	}
	return files
}

// decode reads all of a file at 1/shrink.
func decode(data []byte, shrink int) (*File, *Image, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, nil, err
	}
	img, err := f.Decode(f.Plan(image.Rectangle{Max: f.Size}, max(f.Size.X, f.Size.Y)/shrink))
	return f, img, err
}

// standardPlanes undoes what image/jpeg does to the components, giving each at
// every pixel.
func standardPlanes(img image.Image) func(i, x, y int) uint8 {
	switch m := img.(type) {
	case *image.Gray:
		return func(_, x, y int) uint8 { return m.GrayAt(x, y).Y }
	case *image.YCbCr:
		return func(i, x, y int) uint8 {
			if i == 0 {
				return m.Y[m.YOffset(x, y)]
			}
			return [...][]uint8{m.Cb, m.Cr}[i-1][m.COffset(x, y)]
		}
	case *image.CMYK:
		return func(i, x, y int) uint8 { return 255 - m.Pix[m.PixOffset(x, y)+i] }
	}
	m := img.(*image.RGBA)
	return func(i, x, y int) uint8 { return m.Pix[m.PixOffset(x, y)+i] }
}

// compare checks samples against the means of the pixels that they cover. Only
// clipping, which here comes after the mean, takes them more than rounding apart.
func compare(t *testing.T, name string, data []byte) {
	t.Helper()
	standard, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Logf("%s: image/jpeg: %v", filepath.Base(name), err)
		return
	}
	for shrink := 1; shrink <= 8; shrink *= 2 {
		f, img, err := decode(data, shrink)
		if err != nil {
			t.Fatalf("%s at 1/%d: %v", name, shrink, err)
		}
		at := standardPlanes(standard)
		for i, p := range img.Planes {
			if f.Model == YCCK && i < 3 {
				continue // image/jpeg converts and clips these; package picture compares the colours
			}
			cell := floorDiv(p.Pixels, p.Samples)
			whole := floorDiv(f.Size, cell)
			for n := 0; n < area(whole); n += 1 + 2*(area(whole)/4000) {
				x, y := n%whole.X, n/whole.X
				sum, clipped := 0, false
				for j := range area(cell) {
					v := at(i, x*cell.X+j%cell.X, y*cell.Y+j/cell.X)
					sum, clipped = sum+int(v), clipped || v == 0 || v == 255
				}
				off := math.Abs(float64(p.Pix[y*p.Stride+x]) - float64(sum)/float64(area(cell)))
				if off > 1.25 && (!clipped || shrink == 1) {
					t.Fatalf("%s at 1/%d: sample (%d, %d) of plane %d is off by %.2f", name, shrink, x, y, i, off)
				}
			}
		}
		img.Release()
	}
}

func TestAgreesWithStandardDecoder(t *testing.T) {
	for name, data := range fixtures(t) {
		compare(t, name, data)
	}
	for size := range 20 {
		compare(t, "small", scene.JPEG(uint64(size), 1+size, 1+size*7%23))
	}
}

func TestAgreesWithStandardDecoderOnPhotos(t *testing.T) {
	// Every labelled photo takes a minute, so one in fifty unless asked for.
	labelled := "*/*[05]0.*"
	if os.Getenv("NEARSET_TEST_ALL") != "" {
		labelled = "*/*"
	}
	for _, set := range [][2]string{
		{"formats", "jpeg/*"}, {"formats", "exif-orientation/*"}, {"large", "*"},
		{"wang", labelled}, {"corel5k", labelled}, {"imagenette", labelled},
	} {
		for _, path := range testenv.Paths(t, testenv.Data(t, set[0]), set[1]) {
			compare(t, path, testenv.Read(t, path))
		}
	}
}

func TestPartEqualsThatPartOfWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, data := range fixtures(t) {
		for trial := range 40 {
			f, whole, err := decode(data, 1<<(trial%4))
			if err != nil {
				t.Fatal(err)
			}
			corner := image.Pt(random.IntN(f.Size.X), random.IntN(f.Size.Y))
			part := image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(30), 1+random.IntN(30)))}.Intersect(image.Rectangle{Max: f.Size})
			plan := f.Plan(image.Rectangle{Max: f.Size}, f.Size.X>>(trial%4))
			plan.Rect = f.Plan(part, 1).Rect
			img, err := f.Decode(plan)
			if err != nil || !part.In(plan.Rect) {
				t.Fatalf("%s: %v of %v: %v", name, plan.Rect, part, err)
			}
			for i, p := range img.Planes {
				w, origin := whole.Planes[i], floorDiv(mul(plan.Rect.Min, p.Samples), p.Pixels)
				for y := range p.Size.Y {
					if !bytes.Equal(p.Pix[y*p.Stride:][:p.Size.X], w.Pix[(origin.Y+y)*w.Stride+origin.X:][:p.Size.X]) {
						t.Fatalf("%s: row %d of plane %d differs in %v", name, y, i, part)
					}
				}
			}
		}
	}
}

func TestPlanKeepsEnoughSamples(t *testing.T) {
	f, err := Parse(scene.JPEG(1, 384, 256))
	if err != nil {
		t.Fatal(err)
	}
	for side, want := range map[int][2]int{24: {1, 1}, 25: {1, 2}, 48: {1, 2}, 96: {2, 4}, 192: {4, 8}, 193: {8, 8}, 999: {8, 8}} {
		p := f.Plan(image.Rectangle{Max: f.Size}, side)
		if got := [2]int{p.scales[0].X, p.scales[1].Y}; got != want {
			t.Errorf("side %d: luma and chroma at %v eighths, want %v", side, got, want)
		}
	}
}

func TestInverseEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 800 {
		across, down := &bases[trial%4], &bases[trial/4%4]
		row, quant, reach := make([]int16, 3*64), block{}, 2<<random.IntN(16)
		for i := range row {
			row[i], quant[i%64] = int16(random.IntN(reach)-reach/2), int16(random.IntN(20))
		}
		twin := append([]int16(nil), row...)
		const stride = 32
		got, want := make([]uint8, 8*stride), make([]uint8, 8*stride)
		inverse(got, stride, row, &quant, across, down)
		inversePlain(want, stride, twin, &quant, across, down)
		for y := range down.n {
			if a, b := got[y*stride:][:3*across.n], want[y*stride:][:3*across.n]; !bytes.Equal(a, b) {
				t.Fatalf("trial %d, row %d: %v, want %v", trial, y, a, b)
			}
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	large, small := testenv.Paths(b, testenv.Data(b, "large"), "*"), testenv.Paths(b, testenv.Data(b, "wang"), "*/0.jpg")
	for _, path := range append(large, small...) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			data := testenv.Read(b, path)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				f, err := Parse(data)
				if err != nil {
					b.Fatal(err)
				}
				img, err := f.Decode(f.Plan(image.Rectangle{Max: f.Size}, 192))
				if err != nil {
					b.Fatal(err)
				}
				img.Release()
			}
		})
	}
}
