package methodtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
)

// Conform checks def's contract on ordinary and degenerate pictures, with models
// fitted on one flat picture, on one scene and on five.
func Conform(t *testing.T, def method.Definition, given map[string]string) {
	t.Helper()
	if _, err := def.Resolve(def.Defaults()); err != nil {
		t.Fatalf("a default is out of its own range: %v", err)
	}
	scenes := Scenes(def, 5)
	pictures := slices.Concat(scenes, degenerate(def.Side))
	samples := [][]*picture.Picture{append(slices.Clip(scenes), nil)}
	if def.Fit != nil {
		samples = append(samples, scenes[:1], pictures[len(scenes):][:1])
	}
	for i, sample := range samples {
		t.Run(fmt.Sprint("sample ", i), func(t *testing.T) {
			first := fit(t, def, given, Sample{Pictures: sample})
			again := fit(t, def, given, Sample{Pictures: sample})
			if !bytes.Equal(first.model, again.model) {
				t.Fatal("the model differs between runs")
			}
			stored, signatures := signAll(first.method, pictures)
			for i, pic := range pictures {
				if len(stored[i]) == 0 || !bytes.Equal(stored[i], Sign(again.method, pic)) {
					t.Fatalf("picture %d: the signature is empty or differs between runs or batches", i)
				}
				if self := signatures[i].Compare(first.method.Load(stored[i])); self.Value != 1 {
					t.Errorf("picture %d scores %v against itself", i, self.Value)
				}
			}
			checkPairs(t, signatures)
			checkQueryParams(t, def, first, pictures[0], stored[0])
		})
	}
}

// checkQueryParams checks that a parameter which needs no reindex leaves the
// signature as it was.
func checkQueryParams(t *testing.T, def method.Definition, f fitted, pic *picture.Picture, stored []byte) {
	t.Helper()
	for _, param := range def.Params {
		if param.Indexed {
			continue
		}
		for _, value := range Extremes(param) {
			params := maps.Clone(f.params)
			params[param.Name] = value
			// New may refuse a value that contradicts another parameter.
			if m, err := def.New(params, f.model); err == nil && !bytes.Equal(Sign(m, pic), stored) {
				t.Errorf("%s=%s changes the signature, so it must be Indexed", param.Name, value)
			}
		}
	}
}

// Extremes returns a parameter's choices, or the ends of its range.
func Extremes(param method.Param) []string {
	if len(param.Choices) > 0 {
		return param.Choices
	}
	return []string{strconv.FormatFloat(param.Min, 'f', -1, 64), strconv.FormatFloat(param.Max, 'f', -1, 64)}
}

func checkPairs(t *testing.T, signatures []method.Signature) {
	t.Helper()
	for i, a := range signatures {
		if text, err := json.Marshal(a.Describe()); err != nil || text[0] != '{' {
			t.Errorf("description %d is no JSON object: %.40s, error %v", i, text, err)
		}
		for j, b := range signatures[:i] {
			score := a.Compare(b)
			if outOfRange(score.Value) {
				t.Errorf("%d against %d scores %v", i, j, score.Value)
			}
			if back := b.Compare(a); back != score {
				t.Errorf("%d against %d scores %v, but %v the other way", i, j, score, back)
			}
			if err := checkExplanation(a.Explain(b)); err != nil {
				t.Errorf("explain %d against %d: %v", i, j, err)
			}
		}
	}
}

func checkExplanation(e method.Explanation) error {
	if e.Plain == "" || e.Summary == "" {
		return errors.New("it lacks its plain sentence or its summary")
	}
	for _, part := range e.Parts {
		if outOfRange(part.Score) {
			return fmt.Errorf("part %s scores %v", part.Name, part.Score)
		}
	}
	for _, overlay := range e.Overlays {
		for _, grid := range overlay.Grids {
			cells := grid.Columns * grid.Rows
			if len(grid.Shared) != cells || len(grid.Colours) != cells && len(grid.Colours) != 0 {
				return fmt.Errorf("overlay %s does not fill its %d cells", overlay.Name, cells)
			}
			if slices.ContainsFunc(grid.Shared, outOfRange) {
				return fmt.Errorf("overlay %s has a share outside 0 to 1", overlay.Name)
			}
		}
	}
	_, err := json.Marshal(e)
	return err
}

// outOfRange is true of NaN too.
func outOfRange(score float32) bool { return !(score >= 0 && score <= 1) }

func degenerate(side int) []*picture.Picture {
	flat := func(width, height int, c color.Color) *picture.Picture {
		img := image.NewRGBA(image.Rect(0, 0, width, height))
		draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
		return picture.FromImage(img, side)
	}
	return []*picture.Picture{
		flat(300, 200, color.White),
		flat(200, 300, color.Black),
		flat(1, 1, color.RGBA{R: 200, G: 30, B: 60, A: 255}),
		picture.FromImage(scene.Draw(7, 3000, 2), side),
		picture.FromImage(scene.Draw(8, 9, 900), side),
	}
}
