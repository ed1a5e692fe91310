package search_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/method/neural/onnxgraph"
	"github.com/nearset-search/nearset/tasks"
)

// colourCLIP writes a model that sees a picture's mean colour, and reads the words r, g and b.
func colourCLIP(t *testing.T) string {
	var vision, text onnxgraph.Graph
	mean := func(g *onnxgraph.Graph, x onnxgraph.Value, axes ...int64) onnxgraph.Value {
		return g.ApplyWith("ReduceMean", []onnxgraph.Value{x}, onnxgraph.List("axes", axes...), onnxgraph.Integer("keepdims", 0))
	}
	vision.Output("image_embeds", mean(&vision, vision.Input("pixel_values", onnxgraph.Float, 1, 3, 8, 8), 2, 3), 1, 3)
	meanings := text.Floats([]float32{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0.001}, 5, 3)
	text.Output("text_embeds", mean(&text, text.Apply("Gather", meanings, text.Input("input_ids", onnxgraph.Int64, 1, onnxgraph.AnyLength)), 1), 1, 3)
	folder := t.TempDir()
	harness.Write(t, folder, "vision_model.onnx", vision.Marshal())
	harness.Write(t, folder, "text_model.onnx", text.Marshal())
	harness.Write(t, folder, "preprocessor_config.json", []byte(`{"size": 8, "do_normalize": false}`))
	harness.Write(t, folder, "tokenizer.json", []byte(`{"model": {"end_of_word_suffix": "</w>",
		"vocab": {"r</w>": 0, "g</w>": 1, "b</w>": 2, "<|startoftext|>": 3, "<|endoftext|>": 4}}}`))
	return folder
}

func TestWordsFindPicturesAndCombineWithThem(t *testing.T) {
	testenv.ONNXRuntime(t)
	s, folder, model := harness.Start(t), t.TempDir(), colourCLIP(t)
	for key, c := range map[string]color.RGBA{"red": {R: 200}, "green": {G: 200}, "blue": {B: 200}, "yellow": {R: 200, G: 200}, "lime": {G: 200, B: 20}} {
		c.A = 255
		img := image.NewRGBA(image.Rect(0, 0, 20, 10))
		draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
		var file bytes.Buffer
		harness.Check(t, png.Encode(&file, img))
		harness.Write(t, folder, key, file.Bytes())
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"fusion", "clip", "onnx"}, Params: tasks.Params{"model": model}})
	harness.Check(t, os.RemoveAll(model)) // the store has the weights now

	for want, query := range map[string]tasks.Query{
		"red":    {Example: tasks.Example{Text: "R"}},
		"blue":   {Example: tasks.Example{Text: "b"}},
		"yellow": {Example: tasks.Example{Key: "green"}, Like: []tasks.Example{{Text: "r"}}},
		"lime":   {Example: tasks.Example{Key: "green"}, Method: "onnx"},
	} {
		answer, err := search.Search(t.Context(), s.Resources, "c", query)
		if err != nil || answer.Matches[0].Key != want {
			t.Errorf("want %s first, got %v, %v", want, answer.Matches, err)
		}
	}
	for _, query := range []tasks.Query{
		{Example: tasks.Example{Text: "r"}, Method: "fusion"},
		{Example: tasks.Example{Text: " "}},
		{Example: tasks.Example{Text: strings.Repeat("r ", 76)}},
	} {
		if _, err := search.Search(t.Context(), s.Resources, "c", query); !errors.Is(err, problem.ErrInvalid) {
			t.Errorf("%+v gave %v", query, err)
		}
	}

	columnOf := func(method string) string {
		manifest, err := s.Resources.Indexes.Of("c").Latest(t.Context())
		harness.Check(t, err)
		column, _ := manifest.Column(method)
		return column.ID
	}
	before := columnOf("clip")
	for seed := range 20 {
		harness.Write(t, folder, harness.Key(seed), harness.Picture(seed))
	}
	if result := s.Index(t, "c", tasks.IndexRequest{}); !slices.Equal(result.Fitted, []string{"fusion"}) || columnOf("clip") != before {
		t.Errorf("growth gave %+v, and the column %s for %s", result, columnOf("clip"), before)
	}
}
