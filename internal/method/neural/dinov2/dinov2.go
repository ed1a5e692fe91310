// Package dinov2 writes the ONNX graph of DINOv2 (Oquab et al., 2023), a vision
// transformer, from the weights that are published for PyTorch.
package dinov2

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/method/neural/onnxgraph"
)

// The graph's input is [1, 3, side, side], and its outputs are vectors.
const (
	Input = "pixel_values"

	// ClassToken is the network's own result.
	ClassToken = "pooler_output"

	// Blended adds the class token as it was a layer earlier, which still says how a
	// picture looks as well as what it shows. That finds better matches at no cost.
	Blended = "blended_output"
)

// earlierWeight makes the earlier class token about half as long as the last.
const earlierWeight = 0.85

// config is what matters of a config.json.
type config struct {
	Type      string  `json:"model_type"`
	Width     int     `json:"hidden_size"`
	Layers    int     `json:"num_hidden_layers"`
	Heads     int     `json:"num_attention_heads"`
	Expansion int     `json:"mlp_ratio"`
	Patch     int     `json:"patch_size"`
	Side      int     `json:"image_size"`
	Epsilon   float32 `json:"layer_norm_eps"`
	Function  string  `json:"hidden_act"`
	Gated     bool    `json:"use_swiglu_ffn"`
}

func (c config) isSupported() bool {
	within := func(value, most int) bool { return value >= 1 && value <= most }
	return c.Type == "dinov2" && c.Function == "gelu" && !c.Gated &&
		within(c.Width, 1024) && within(c.Layers, 24) && within(c.Heads, c.Width) && c.Width%c.Heads == 0 &&
		within(c.Expansion, 4) && within(c.Patch, 16) && within(c.Side/c.Patch, 64)
}

type builder struct {
	config
	onnxgraph.Graph
	weights   *checkpoint
	quantised bool
}

// Assemble returns the graph for one picture of side × side pixels. If quantised, its
// matrices are of bytes: that takes a third of the time, and a quarter of the memory.
func Assemble(configFile, safetensors []byte, side int, quantised bool) ([]byte, error) {
	b := &builder{quantised: quantised}
	if err := json.Unmarshal(configFile, &b.config); err != nil || !b.isSupported() {
		return nil, errors.New("its config.json is not that of DINOv2 small, base or large")
	}
	if side < b.Patch || side%b.Patch != 0 {
		return nil, fmt.Errorf("the side must be a multiple of %d", b.Patch)
	}
	var err error
	if b.weights, err = readCheckpoint(safetensors); err != nil {
		return nil, err
	}
	tokens := b.embed(b.Input(Input, onnxgraph.Float, 1, 3, side, side), side/b.Patch)
	var earlier onnxgraph.Value
	for layer := 0; layer < b.Layers && b.weights.err == nil; layer++ {
		earlier = tokens
		name := fmt.Sprintf("encoder.layer.%d.", layer)
		tokens = b.feedForward(name, b.attend(name, tokens, layer == b.Layers-1))
	}
	last := b.result(tokens)
	weighted := b.Apply("Mul", b.result(b.classToken(earlier)), b.Floats([]float32{earlierWeight}, 1))
	b.Output(ClassToken, last, 1, b.Width)
	b.Output(Blended, b.Apply("Add", last, weighted), 1, b.Width)
	return b.Marshal(), b.weights.err
}

// result applies the final layer norm to a class token.
func (b *builder) result(token onnxgraph.Value) onnxgraph.Value {
	normalised := b.layerNorm(token, b.vector("layernorm.weight"))
	return b.reshape(b.Apply("Add", normalised, b.Floats(b.vector("layernorm.bias"), b.Width)), 1, b.Width)
}

// embed returns the class token, followed by one for each of grid × grid patches.
func (b *builder) embed(pixels onnxgraph.Value, grid int) onnxgraph.Value {
	cut := b.transpose(b.reshape(pixels, 3, grid, b.Patch, grid, b.Patch), 1, 3, 0, 2, 4)
	patches := b.apply(linear{
		weights: b.weights.floats("embeddings.patch_embeddings.projection.weight", b.Width, 3, b.Patch, b.Patch),
		bias:    b.vector("embeddings.patch_embeddings.projection.bias"),
	}, b.reshape(cut, 1, grid*grid, 3*b.Patch*b.Patch))

	trainedGrid := b.Side / b.Patch
	positions := b.weights.floats("embeddings.position_embeddings", 1, 1+trainedGrid*trainedGrid, b.Width)
	positions = slices.Concat(positions[:b.Width], resizedPositions(positions[b.Width:], b.Width, trainedGrid, grid))
	class := b.Floats(b.weights.floats("embeddings.cls_token", 1, 1, b.Width), 1, 1, b.Width)
	tokens := b.ApplyWith("Concat", []onnxgraph.Value{class, patches}, onnxgraph.Integer("axis", 1))
	return b.Apply("Add", tokens, b.Floats(positions, 1, 1+grid*grid, b.Width))
}

// attend adds self-attention to the tokens. Only the class token is wanted of the last layer.
func (b *builder) attend(name string, tokens onnxgraph.Value, isLast bool) onnxgraph.Value {
	normalised, factors, offsets := b.normalise(name+"norm1", tokens)
	asking := normalised
	if isLast {
		asking, tokens = b.classToken(normalised), b.classToken(tokens)
	}
	projection := func(part string) linear {
		return b.linear(name+"attention.attention."+part, b.Width, b.Width).after(factors, offsets)
	}
	headWidth := b.Width / b.Heads
	byHead := func(x onnxgraph.Value, order ...int64) onnxgraph.Value {
		return b.transpose(b.reshape(x, 1, -1, b.Heads, headWidth), order...)
	}
	temperature := slices.Repeat([]float32{float32(1 / math.Sqrt(float64(headWidth)))}, b.Width)
	queries := byHead(b.apply(projection("query").scaled(temperature), asking), 0, 2, 1, 3)
	keys := byHead(b.apply(projection("key"), normalised), 0, 2, 3, 1)
	values := byHead(b.apply(projection("value"), normalised), 0, 2, 1, 3)

	mixed := b.Apply("MatMul", b.Apply("Softmax", b.Apply("MatMul", queries, keys)), values)
	joined := b.reshape(b.transpose(mixed, 0, 2, 1, 3), 1, -1, b.Width)
	output := b.linear(name+"attention.output.dense", b.Width, b.Width).scaled(b.vector(name + "layer_scale1.lambda1"))
	return b.Apply("Add", tokens, b.apply(output, joined))
}

func (b *builder) feedForward(name string, tokens onnxgraph.Value) onnxgraph.Value {
	normalised, factors, offsets := b.normalise(name+"norm2", tokens)
	widen := b.linear(name+"mlp.fc1", b.Expansion*b.Width, b.Width).after(factors, offsets)
	narrow := b.linear(name+"mlp.fc2", b.Width, b.Expansion*b.Width).scaled(b.vector(name + "layer_scale2.lambda1"))
	return b.Apply("Add", tokens, b.apply(narrow, b.Apply("com.microsoft.Gelu", b.apply(widen, normalised))))
}

// normalise applies a layer norm with the square root of its gains, and returns what is
// left for the next layer to apply. Shared like this, uneven gains cost the least in rounding.
func (b *builder) normalise(name string, tokens onnxgraph.Value) (normalised onnxgraph.Value, factors, offsets []float32) {
	gains := b.vector(name + ".weight")
	factors = make([]float32, len(gains))
	for i, gain := range gains {
		factors[i] = float32(math.Sqrt(max(math.Abs(float64(gain)), 1e-3)))
		gains[i] /= factors[i]
	}
	return b.layerNorm(tokens, gains), factors, b.vector(name + ".bias")
}

func (b *builder) layerNorm(tokens onnxgraph.Value, gains []float32) onnxgraph.Value {
	return b.ApplyWith("LayerNormalization", []onnxgraph.Value{tokens, b.Floats(gains, b.Width)}, onnxgraph.Real("epsilon", b.Epsilon))
}

func (b *builder) vector(name string) []float32 { return b.weights.floats(name, b.Width) }

func (b *builder) linear(name string, outputs, inputs int) linear {
	return linear{weights: b.weights.floats(name+".weight", outputs, inputs), bias: b.weights.floats(name+".bias", outputs)}
}

func (b *builder) apply(layer linear, x onnxgraph.Value) onnxgraph.Value {
	if b.quantised {
		return layer.applyQuantised(&b.Graph, x)
	}
	return layer.applyFloat(&b.Graph, x)
}

func (b *builder) classToken(tokens onnxgraph.Value) onnxgraph.Value {
	return b.ApplyWith("Gather", []onnxgraph.Value{tokens, b.Integers(0)}, onnxgraph.Integer("axis", 1))
}

func (b *builder) reshape(x onnxgraph.Value, shape ...int) onnxgraph.Value {
	lengths := make([]int64, len(shape))
	for i, length := range shape {
		lengths[i] = int64(length)
	}
	return b.Apply("Reshape", x, b.Integers(lengths...))
}

func (b *builder) transpose(x onnxgraph.Value, order ...int64) onnxgraph.Value {
	return b.ApplyWith("Transpose", []onnxgraph.Value{x}, onnxgraph.List("perm", order...))
}
