package neural

import (
	"context"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/neural/onnxruntime"
)

// network names the files of an ONNX model in the store.
type network struct {
	Graph method.File `json:"graph"`

	// External holds the weights, if the graph keeps them in a file of that name.
	External     method.File `json:"external,omitzero"`
	ExternalName string      `json:"external_name,omitempty"`

	Output string `json:"output"`
}

// open returns the network's session, which the process loads once.
func (n network) open(ctx context.Context, host method.Host) (*onnxruntime.Session, error) {
	if err := onnxruntime.Check(); err != nil {
		return nil, err
	}
	// The half is for the runtime's packed copies, and for the values between layers.
	bytes := (n.Graph.Size + n.External.Size) * 3 / 2
	return keep(ctx, host, n.Graph.SHA256+n.External.SHA256, bytes, func() (session *onnxruntime.Session, err error) {
		model := onnxruntime.Model{ExternalName: n.ExternalName}
		if model.Graph, err = host.Read(ctx, n.Graph); err != nil {
			return nil, err
		}
		if n.ExternalName != "" {
			if model.External, err = host.Read(ctx, n.External); err != nil {
				return nil, err
			}
		}
		return onnxruntime.NewSession(model)
	})
}

func keep[T any](ctx context.Context, host method.Host, key string, bytes int64, build func() (T, error)) (T, error) {
	kept, err := host.Keep(ctx, key, bytes, func() (any, error) { return build() })
	value, _ := kept.(T)
	return value, err
}

// chooseOutput sets Output to the one that is named, or else to the first of usual that
// the network has, or else to its first.
func (n *network) chooseOutput(ctx context.Context, host method.Host, named string, usual ...string) error {
	session, err := n.open(ctx, host)
	if err != nil {
		return err
	}
	wanted := slices.Concat(usual, session.Outputs)
	if named != "" {
		wanted = []string{named}
	}
	at := slices.IndexFunc(wanted, func(name string) bool { return slices.Contains(session.Outputs, name) })
	if at < 0 {
		return problem.Invalid("the network has no output %q; it has %s", named, strings.Join(session.Outputs, ", "))
	}
	n.Output = wanted[at]
	return nil
}

// vectorOf reduces the output for a batch of one: tokens [1, count, d] to the first,
// which is the class token, and a feature map [1, d, height, width] to its mean.
func vectorOf(output onnxruntime.Tensor) ([]float32, error) {
	shape := output.Shape
	switch {
	case len(output.Floats) == 0 || len(shape) < 2 || len(shape) > 4 || shape[0] != 1:
		return nil, problem.Invalid("the network's output has the shape %v, which is no vector, tokens or feature map; choose another with --param output=NAME", shape)
	case len(shape) < 4:
		return output.Floats[:shape[len(shape)-1]], nil
	}
	means := make([]float32, shape[1])
	area := len(output.Floats) / len(means)
	for i, value := range output.Floats {
		means[i/area] += value / float32(area)
	}
	return means, nil
}
