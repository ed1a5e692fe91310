package neural

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/neural/cliptoken"
	"github.com/nearset-search/nearset/internal/method/neural/dinov2"
	"github.com/nearset-search/nearset/internal/method/neural/onnxruntime"
)

// reference is what testdata/record.py got from transformers.
type reference struct {
	Texts []struct {
		Text   string
		IDs    []int64
		Vector []float32
	}
	Diagonal, Vector []float32
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readReference(t *testing.T, folder string) (r reference) {
	if err := json.Unmarshal(testenv.Read(t, filepath.Join(folder, "reference.json")), &r); err != nil || len(r.Texts) == 0 {
		t.Fatal("no reference: ", err)
	}
	return r
}

func waves(width, height int) *picture.Picture {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		x, y, c := float64(i/4%width), float64(i/4/width), float64(i%4)
		img.Pix[i] = uint8(128 + 70*math.Sin(x/(9+4*c)+y/23) + 50*math.Cos(x*y/900+c))
		if c == 3 {
			img.Pix[i] = 255
		}
	}
	return picture.FromImage(img, max(width, height))
}

func wantCosine(t *testing.T, what string, a, b []float32, least float64) {
	t.Helper()
	dot := 0.0
	for i := range a {
		dot += float64(a[i]) * float64(b[i])
	}
	cosine := dot / method.Length(a) / method.Length(b)
	if t.Logf("%s: cosine %.6f", what, cosine); len(a) != len(b) || !(cosine >= least) {
		t.Fail()
	}
}

const dinoProcessor = `{"crop_size": {"height": 224, "width": 224}, "do_center_crop": true, "resample": 3, "size": {"shortest_edge": 256},
	"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}`

func TestPicturesArePreparedAsByTransformers(t *testing.T) {
	values := must(parseProcessor([]byte(dinoProcessor))).tensor(waves(400, 300)).Floats
	for i, want := range readReference(t, "testdata").Diagonal {
		const oneLevel = 0.02
		if got := values[i/28*224*224+i%28*8*225]; math.Abs(float64(got-want)) > oneLevel {
			t.Errorf("value %d is %v, not %v", i, got, want)
		}
	}
}

func TestSettingsAreReadInEverySpelling(t *testing.T) {
	const colours = `"image_mean": [0, 0, 0], "image_std": [1, 1, 1]`
	for file, want := range map[string][2]size{
		`"size": 224`:                                       {square(224), square(224)},
		`"size": 224, "crop_size": 224`:                     {{Shorter: 224}, square(224)},
		`"size": 256, "crop_size": 224`:                     {square(256), square(224)},
		`"size": 224, "crop_pct": 0.875`:                    {{Shorter: 256}, square(224)},
		`"size": {"shortest_edge": 384}, "crop_pct": 0.875`: {square(384), square(384)},
		`"size": {"width": 96, "height": 64}, "crop_size": 32, "do_center_crop": false`: {{Width: 96, Height: 64}, {Width: 96, Height: 64}},
	} {
		if got, err := parseProcessor(fmt.Appendf(nil, "{%s, %s}", file, colours)); err != nil || [2]size{got.Resize, got.Crop} != want {
			t.Errorf("%s gives %+v, %v", file, got, err)
		}
	}
	timm := `{"pretrained_cfg": {"input_size": [3, 224, 224], "crop_pct": 0.95, "mean": [0, 0, 0], "std": [1, 1, 1]}}`
	if got := must(parseTimm([]byte(timm))); got.Resize.Shorter != 235 || got.Crop != square(224) {
		t.Errorf("timm's gives %+v", got)
	}
	for _, file := range []string{`{}`, `{"size": 224}`, `{"size": 99999, ` + colours + `}`, `{"size": 8, "crop_size": 9, ` + colours + `}`} {
		if _, err := parseProcessor([]byte(file)); err == nil {
			t.Errorf("%s was taken", file)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(dinoProcessor), uint8(1), uint8(200))
	f.Fuzz(func(t *testing.T, file []byte, width, height uint8) {
		if p, err := parseProcessor(file); err == nil {
			p.tensor(waves(1+int(width), 1+int(height)))
		}
	})
}

func checkTokens(t *testing.T, folder string) {
	tokenizer := must(cliptoken.Parse(testenv.Read(t, filepath.Join(folder, "tokenizer.json"))))
	for _, want := range readReference(t, folder).Texts {
		if got := tokenizer.Encode(want.Text); !slices.Equal(got, want.IDs) {
			t.Errorf("%q gives\n%v, not\n%v", want.Text, got, want.IDs)
		}
	}
}

func TestTokensAreThoseOfTransformers(t *testing.T) { checkTokens(t, "testdata") }

func TestDINOv2AgreesWithTransformers(t *testing.T) {
	testenv.ONNXRuntime(t)
	folder := testenv.Model(t, "facebook/dinov2-small")
	config, weights := testenv.Read(t, filepath.Join(folder, "config.json")), testenv.Read(t, filepath.Join(folder, "model.safetensors"))
	unscaled := must(parseProcessor([]byte(dinoProcessor)))
	unscaled.Resize = unscaled.Crop
	pixels := unscaled.tensor(waves(224, 224))
	for quantised, least := range map[bool]float64{false: 0.999, true: 0.98} {
		session := must(onnxruntime.NewSession(onnxruntime.Model{Graph: must(dinov2.Assemble(config, weights, 224, quantised))}))
		got := must(session.Run(map[string]onnxruntime.Tensor{dinov2.Input: pixels}, dinov2.ClassToken))
		wantCosine(t, fmt.Sprint("quantised ", quantised), got.Floats, readReference(t, "testdata").Vector, least)
	}
	for _, size := range []int{0, 100, 1 << 20} {
		if _, err := dinov2.Assemble(config, weights[:size], 224, true); err == nil {
			t.Errorf("%d bytes of the weights were taken", size)
		}
	}

	m := fetched(t, DINOv2, folder)
	pictures := []*picture.Picture{waves(400, 300), waves(1, 1), waves(600, 2)}
	if !bytes.Equal(must(m.Sign(t.Context(), pictures))[0], must(method.SignOne(t.Context(), m, pictures[0]))) {
		t.Error("a signature depends on its batch")
	}
}

func TestCLIPAgreesWithTransformers(t *testing.T) {
	folder := os.Getenv("NEARSET_TEST_CLIP")
	if folder == "" {
		t.Skip("NEARSET_TEST_CLIP names a folder that testdata/record.py has written")
	}
	checkTokens(t, folder)
	m, want := fetched(t, CLIP, folder).(textEncoder), readReference(t, folder)
	wantCosine(t, "picture", m.Vector(must(method.SignOne(t.Context(), m, waves(400, 300)))), want.Vector, 0.999)
	for _, text := range want.Texts {
		wantCosine(t, text.Text, m.Vector(must(m.SignText(t.Context(), text.Text))), text.Vector, 0.999)
	}
}

func fetched(t *testing.T, definition method.Definition, folder string) method.Method {
	params, host := must(definition.Resolve(map[string]string{"model": folder})), memoryHost{}
	return must(definition.Build(params, must(definition.Pretrained.Fetch(t.Context(), params, host, host)), host))
}

// memoryHost holds saved files and what was built of them.
type memoryHost map[string]any

func (memoryHost) Download(_ context.Context, folder, file string) ([]byte, error) {
	return os.ReadFile(filepath.Join(folder, file))
}

func (h memoryHost) Save(_ context.Context, data []byte) (method.File, error) {
	name := fmt.Sprint(len(h))
	h["file "+name] = data
	return method.File{SHA256: name}, nil
}

func (h memoryHost) Read(_ context.Context, file method.File) ([]byte, error) {
	return h["file "+file.SHA256].([]byte), nil
}

func (h memoryHost) Keep(_ context.Context, key string, _ int64, build func() (any, error)) (kept any, err error) {
	if h[key] == nil {
		h[key], err = build()
	}
	return h[key], err
}
