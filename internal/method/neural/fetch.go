package neural

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/embedding"
	"github.com/nearset-search/nearset/internal/method/neural/dinov2"
	"github.com/nearset-search/nearset/internal/method/neural/onnxruntime"
)

// The usual cosines of unrelated photos.
const (
	unrelatedByDINOv2 = 0.25
	unrelatedByCLIP   = 0.55
)

// fetcher brings one model's files into the store.
type fetcher struct {
	params method.Params
	from   method.Downloader
	host   method.Host
}

type fetchFunc func(context.Context, fetcher) (model, error)

func (fetch fetchFunc) run(ctx context.Context, params method.Params, from method.Downloader, host method.Host) ([]byte, error) {
	if params[method.ModelParam] == "" {
		return nil, problem.Invalid("name the model with --param model=HUB_NAME or --param model=FOLDER")
	}
	if err := onnxruntime.Check(); err != nil {
		return nil, err
	}
	m, err := fetch(ctx, fetcher{params: params, from: from, host: host})
	if err != nil {
		return nil, err
	}
	return json.Marshal(m)
}

func fetchDINOv2(ctx context.Context, f fetcher) (m model, err error) {
	config, _, err := f.firstOf(ctx, "config.json")
	if err != nil {
		return m, err
	}
	weights, _, err := f.firstOf(ctx, "model.safetensors")
	if err != nil {
		return m, err
	}
	side := f.params.Int("side")
	graph, err := dinov2.Assemble(config, weights, side, f.params["weights"] == "int8")
	if err != nil {
		return m, f.unusable(err)
	}
	m.Images.Output = dinov2.Blended
	if m.Images.Graph, err = f.host.Save(ctx, graph); err != nil {
		return m, err
	}
	// The whole picture finds more than the centre that the published settings crop, with fewer pixels.
	imageNetMean, imageNetDeviation := [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}
	m.Preprocessing = preprocessing{Resize: square(side), Crop: square(side)}.normalising(1.0/255, imageNetMean, imageNetDeviation)
	m.Space, err = f.try(ctx, m, 1)
	m.Space.Unrelated = unrelatedByDINOv2
	return m, err
}

func fetchCLIP(ctx context.Context, f fetcher) (m model, err error) {
	tokenizer, _, err := f.firstOf(ctx, "tokenizer.json")
	if err != nil {
		return m, err
	}
	if m.Preprocessing, err = f.preprocessing(ctx); err != nil {
		return m, err
	}
	if m.Images, err = f.network(ctx, "onnx/vision_model.onnx", "vision_model.onnx"); err != nil {
		return m, err
	}
	if err := m.Images.chooseOutput(ctx, f.host, "image_embeds"); err != nil {
		return m, err
	}
	if m.Space, err = f.try(ctx, m, 1); err != nil {
		return m, err
	}
	m.Space.Unrelated, m.Space.Text = unrelatedByCLIP, true

	m.Text = &textModel{}
	if m.Text.Tokenizer, err = f.host.Save(ctx, tokenizer); err != nil {
		return m, err
	}
	if m.Text.Network, err = f.network(ctx, "onnx/text_model.onnx", "text_model.onnx"); err != nil {
		return m, err
	}
	if err := m.Text.Network.chooseOutput(ctx, f.host, "text_embeds"); err != nil {
		return m, err
	}
	values, err := m.Text.embed(ctx, f.host, "a photo")
	if err == nil && len(values) != m.Space.Dimensions {
		err = fmt.Errorf("its vectors have %d numbers for text, and %d for images", len(values), m.Space.Dimensions)
	}
	return m, f.unusable(err)
}

func fetchONNX(ctx context.Context, f fetcher) (m model, err error) {
	if m.Preprocessing, err = f.preprocessing(ctx); err != nil {
		return m, err
	}
	if m.Images, err = f.network(ctx, "onnx/vision_model.onnx", "vision_model.onnx", "onnx/model.onnx", "model.onnx"); err != nil {
		return m, err
	}
	if err := m.Images.chooseOutput(ctx, f.host, f.params["output"], "image_embeds", "pooler_output"); err != nil {
		return m, err
	}
	const enoughToCalibrate = 24
	m.Space, err = f.try(ctx, m, enoughToCalibrate)
	return m, err
}

// try runs the network on drawn pictures, to find out now whether it works, and what
// vectors it makes. They are more alike than unrelated photos, so scores err on the low side.
func (f fetcher) try(ctx context.Context, m model, pictures int) (embedding.Space, error) {
	const width, height = 384, 288
	vectors := make([][]float32, pictures)
	for i := range vectors {
		var err error
		if vectors[i], err = m.embedPicture(ctx, f.host, picture.FromImage(scene.Draw(uint64(i), width, height), width)); err != nil {
			return embedding.Space{}, f.unusable(err)
		}
	}
	space := embedding.Calibrate(vectors)
	return space, f.unusable(space.Validate())
}

// unusable blames the model for an error that names no other cause.
func (f fetcher) unusable(err error) error {
	if err == nil || problem.Is(err) || errors.Is(err, context.Canceled) {
		return err
	}
	return problem.Invalid("%s cannot be used: %w", f.params[method.ModelParam], err)
}

// firstOf downloads the first of some files that the model has.
func (f fetcher) firstOf(ctx context.Context, names ...string) (data []byte, name string, err error) {
	for _, name := range names {
		if data, err = f.from.Download(ctx, f.params[method.ModelParam], name); !errors.Is(err, fs.ErrNotExist) {
			return data, name, err
		}
	}
	return nil, "", problem.Invalid("%s lacks %s: %w", f.params[method.ModelParam], strings.Join(names, " or "), err)
}

func (f fetcher) preprocessing(ctx context.Context) (preprocessing, error) {
	file, name, err := f.firstOf(ctx, "preprocessor_config.json", "config.json")
	if err != nil {
		return preprocessing{}, err
	}
	parse := parseProcessor
	if name == "config.json" {
		parse = parseTimm
	}
	p, err := parse(file)
	if err != nil {
		return p, f.unusable(fmt.Errorf("its %s does not say how to prepare pictures, as the preprocessor_config.json of transformers or the config.json of timm would: %w", name, err))
	}
	return p, nil
}

// network saves the first of some ONNX files, with the weights that exporters put beside one.
func (f fetcher) network(ctx context.Context, names ...string) (n network, err error) {
	graph, name, err := f.firstOf(ctx, names...)
	if err != nil {
		return n, err
	}
	if n.Graph, err = f.host.Save(ctx, graph); err != nil {
		return n, err
	}
	for _, external := range []string{name + "_data", name + ".data"} {
		if !bytes.Contains(graph, []byte(path.Base(external))) {
			continue
		}
		weights, _, err := f.firstOf(ctx, external)
		if err != nil {
			return n, err
		}
		n.ExternalName = path.Base(external)
		n.External, err = f.host.Save(ctx, weights)
		return n, err
	}
	return n, nil
}
