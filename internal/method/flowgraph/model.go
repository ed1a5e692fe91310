package flowgraph

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

// model is what Fit learns, and is stored as JSON.
type model struct {
	Layers []binnedProbe `json:"layers"`
}

// binnedProbe is a probe cut into bins.
type binnedProbe struct {
	Probe string `json:"probe"`

	// Cuts holds the upper limit of every bin but the last.
	Cuts []float32 `json:"cuts"`

	// GainRatio is set when labels chose the layer.
	GainRatio float32 `json:"gain_ratio,omitempty"`

	index int // of the probe
}

func (l *binnedProbe) bin(block *[blockfeature.Count]float32) (bin int) {
	value := block[l.index]
	for _, cut := range l.Cuts {
		if value > cut {
			bin++
		}
	}
	return bin
}

// readLayers checks a stored model against the shape that the parameters give.
func readLayers(stored []byte, layers, bins int) ([]binnedProbe, error) {
	var m model
	if err := json.Unmarshal(stored, &m); err != nil {
		return nil, err
	}
	if len(m.Layers) != layers {
		return nil, fmt.Errorf("it has %d layers, not %d", len(m.Layers), layers)
	}
	for i := range m.Layers {
		layer := &m.Layers[i]
		layer.index = slices.Index(blockfeature.Names[:], layer.Probe)
		if layer.index < 0 {
			return nil, fmt.Errorf("there is no probe %q", layer.Probe)
		}
		if len(layer.Cuts) != bins-1 || !slices.IsSorted(layer.Cuts) {
			return nil, fmt.Errorf("layer %s is not cut into %d bins in order", layer.Probe, bins)
		}
	}
	return m.Layers, nil
}
