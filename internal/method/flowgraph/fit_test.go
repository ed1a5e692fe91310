package flowgraph

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func TestCuts(t *testing.T) {
	for _, test := range []struct {
		name         string
		cut          func([]float32, int) []float32
		sorted, want []float32
	}{
		{"equal widths", equalWidth, []float32{1, 1, 2, 9}, []float32{3, 5, 7}},
		{"equal shares", equalFrequency, []float32{1, 2, 3, 4, 5, 6, 7, 8}, []float32{2, 4, 6}},
		{"a common value takes one bin", equalFrequency, []float32{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3}, []float32{0, 1, 2}},
		{"more bins than values", equalFrequency, []float32{0.25, 0.25}, []float32{0.25, 0.5, 0.75}},
	} {
		if got := test.cut(test.sorted, 4); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestGainRatio(t *testing.T) {
	// Quinlan's weather data: play and don't play, by outlook and by humidity.
	expect(t, "outlook", gainRatio([][]int{{2, 4, 3}, {3, 0, 2}}), 0.156, 1e-3)
	expect(t, "humidity", gainRatio([][]int{{3, 6}, {4, 1}}), 0.152, 1e-3)
	expect(t, "a perfect split", gainRatio([][]int{{5, 0}, {0, 7}}), 1, rounding)
	expect(t, "one class", gainRatio([][]int{{5, 3}}), 0, 0)
	expect(t, "one bin", gainRatio([][]int{{5, 0}, {3, 0}}), 0, 0)
}

// striped has the same tones and edges whatever its tint.
func striped(red uint8, period int) *picture.Picture {
	pic := &picture.Picture{Width: 80, Height: 80}
	for i := range pic.Width * pic.Height {
		tone := uint8(100 + 40*(i%pic.Width/period%2))
		pic.R, pic.G, pic.B = append(pic.R, tone+red), append(pic.G, tone-red/2), append(pic.B, tone)
	}
	return pic
}

func TestLabelsChooseAndOrderTheLayers(t *testing.T) {
	pictures := []*picture.Picture{striped(0, 2), striped(0, 80), nil, striped(60, 2), striped(60, 80)}
	fitted := func(labels ...string) (layers []binnedProbe, names string) {
		sample := methodtest.Sample{Pictures: pictures, Classes: labels}
		layers = methodtest.Build(t, PFG, map[string]string{"bins": "2"}, sample).(*pfg).layers
		for _, layer := range layers {
			names += layer.Probe + " "
		}
		return layers, names
	}

	for _, labels := range [][]string{nil, {"", "", "", "", ""}, {"a", "a", "b", "", "a"}} {
		if _, names := fitted(labels...); names != "mean_v zernike_11 edge_share mean_u " {
			t.Errorf("labels %q tell nothing, yet chose %s", labels, names)
		}
	}
	byTint, names := fitted("grey", "grey", "", "red", "red")
	if !strings.HasPrefix(names, "mean_") || byTint[0].GainRatio != 1 || byTint[3].GainRatio == 1 {
		t.Errorf("labels by tint chose %+v", byTint)
	}
	if _, names := fitted("fine", "flat", "", "fine", "flat"); !strings.Contains(names, "contrast") || strings.Contains(names, "mean_u") {
		t.Errorf("labels by texture chose %s", names)
	}
}

func TestFitReportsWhyItFails(t *testing.T) {
	if _, err := PFG.Fit(t.Context(), methodtest.Sample{Pictures: []*picture.Picture{nil}}, PFG.Defaults()); err == nil {
		t.Error("a sample without pictures was fitted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	sample := methodtest.Sample{Pictures: []*picture.Picture{striped(0, 2)}}
	if _, err := PFG.Fit(ctx, sample, PFG.Defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}

func TestUnusableModelsAreRefused(t *testing.T) {
	const first = `{"layers":[{"probe":"mean_u","cuts":[0.1,0.2]}`
	for rest, want := range map[string]string{
		`]}`:                                     "1 layers, not 2",
		`,{"probe":"hue","cuts":[0.1,0.2]}]}`:    `no probe "hue"`,
		`,{"probe":"mean_v","cuts":[0.1]}]}`:     "not cut into 3 bins",
		`,{"probe":"mean_v","cuts":[0.2,0.1]}]}`: "in order",
	} {
		if _, err := readLayers([]byte(first+rest), 2, 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", rest, err, want)
		}
	}
}
