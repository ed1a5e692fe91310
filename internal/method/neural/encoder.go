package neural

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/embedding"
	"github.com/nearset-search/nearset/internal/method/neural/cliptoken"
	"github.com/nearset-search/nearset/internal/method/neural/onnxruntime"
)

// model is what a collection stores of a pretrained model, as JSON.
type model struct {
	Space         embedding.Space `json:"space"`
	Preprocessing preprocessing   `json:"preprocessing"`
	Images        network         `json:"images"`
	Text          *textModel      `json:"text,omitempty"`
}

type textModel struct {
	Network   network     `json:"network"`
	Tokenizer method.File `json:"tokenizer"`
}

func filesOf(stored []byte) []method.File {
	var m model
	if json.Unmarshal(stored, &m) != nil {
		return nil
	}
	files := []method.File{m.Images.Graph, m.Images.External}
	if m.Text != nil {
		files = append(files, m.Text.Network.Graph, m.Text.Network.External, m.Text.Tokenizer)
	}
	return slices.DeleteFunc(files, func(file method.File) bool { return file == method.File{} })
}

// embedPicture gives the network one picture. In a batch, a network of 8-bit numbers would
// round each picture by the range of them all, and a processor gains nothing by one.
func (m model) embedPicture(ctx context.Context, host method.Host, pic *picture.Picture) ([]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	session, err := m.Images.open(ctx, host)
	if err != nil {
		return nil, err
	}
	if len(session.Inputs) != 1 {
		return nil, problem.Invalid("an image encoder has one input, and this network has %d (%s); export its vision model alone", len(session.Inputs), strings.Join(session.Inputs, ", "))
	}
	output, err := session.Run(map[string]onnxruntime.Tensor{session.Inputs[0]: m.Preprocessing.tensor(pic)}, m.Images.Output)
	if err != nil {
		return nil, err
	}
	return vectorOf(output)
}

func (t textModel) embed(ctx context.Context, host method.Host, text string) ([]float32, error) {
	const tokenizerExpansion, mostTokens = 4, 77
	tokenizer, err := keep(ctx, host, t.Tokenizer.SHA256, tokenizerExpansion*t.Tokenizer.Size, func() (*cliptoken.Tokenizer, error) {
		file, err := host.Read(ctx, t.Tokenizer)
		if err != nil {
			return nil, err
		}
		return cliptoken.Parse(file)
	})
	if err != nil {
		return nil, err
	}
	ids := tokenizer.Encode(text)
	if len(ids) > mostTokens {
		return nil, problem.Invalid("the text makes %d tokens, and the model reads at most %d; shorten it", len(ids), mostTokens)
	}
	session, err := t.Network.open(ctx, host)
	if err != nil {
		return nil, err
	}
	shape := []int64{1, int64(len(ids))}
	inputs := map[string]onnxruntime.Tensor{"input_ids": {Shape: shape, Integers: ids}}
	if slices.Contains(session.Inputs, "attention_mask") {
		inputs["attention_mask"] = onnxruntime.Tensor{Shape: shape, Integers: slices.Repeat([]int64{1}, len(ids))}
	}
	output, err := session.Run(inputs, t.Network.Output)
	if err != nil {
		return nil, err
	}
	return vectorOf(output)
}

// encoder signs pictures with a network.
type encoder struct {
	*embedding.Method
	model model
	host  method.Host
}

// textEncoder signs text too.
type textEncoder struct{ encoder }

var (
	_ method.Scaler     = encoder{}
	_ method.TextSigner = textEncoder{}
)

func newEncoder(params method.Params, stored []byte, host method.Host) (method.Method, error) {
	e := encoder{host: host}
	err := json.Unmarshal(stored, &e.model)
	if err == nil {
		err = e.model.Preprocessing.validate()
	}
	if err == nil {
		e.Method, err = embedding.New(e.model.Space, params)
	}
	if err != nil {
		return nil, method.BadModel("neural", err)
	}
	if e.model.Text != nil {
		return textEncoder{e}, nil
	}
	return e, nil
}

// Scale implements method.Scaler.
func (e encoder) Scale() picture.Scale { return e.model.Preprocessing.scale() }

// Sign implements method.Method.
func (e encoder) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	signatures := make([][]byte, len(pictures))
	for i, pic := range pictures {
		values, err := e.model.embedPicture(ctx, e.host, pic)
		if err != nil {
			return nil, err
		}
		if method.Length(values) == 0 {
			// A network without biases makes nothing of a black picture. Let those be alike.
			values[0] = 1
		}
		if signatures[i], err = e.Encode(values); err != nil {
			return nil, fmt.Errorf("the network's output cannot be used: %w", err)
		}
	}
	return signatures, nil
}

// SignText implements method.TextSigner.
func (e textEncoder) SignText(ctx context.Context, text string) ([]byte, error) {
	values, err := e.model.Text.embed(ctx, e.host, text)
	if err != nil {
		return nil, err
	}
	return e.EncodeText(values)
}
