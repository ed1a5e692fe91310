package fusion

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func (f *fusion) signImage(img image.Image) []byte { return f.sign(picture.FromImage(img, side)) }

func flat(width, height int, c color.Color) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

func TestConforms(t *testing.T) { methodtest.Conform(t, Fusion, nil) }

func TestSurvivesDamage(t *testing.T) { methodtest.SurviveDamage(t, Fusion, nil) }

func TestSignaturesAreVectorsOfOneLength(t *testing.T) {
	pictures, _ := scenePictures()
	for _, dimensions := range []int{64, 128, 256} {
		m := fitted(t, pictures[:8], map[string]string{"dimensions": fmt.Sprint(dimensions)})
		for i, img := range []image.Image{scene.Draw(1, 192, 128), scene.Draw(50, 90, 400), scene.Draw(3, 4000, 1), flat(1, 1, color.Black)} {
			stored := m.signImage(img)
			if len(stored) != dimensions || m.Dimensions() != dimensions || slices.Contains(stored, 0x80) {
				t.Fatalf("picture %d at %d dimensions: %v", i, dimensions, stored)
			}
			if ratio := float32(vector.Dot(stored, stored)) / energy(dimensions); ratio < 0.98 || ratio > 1.02 {
				t.Errorf("picture %d at %d dimensions has %v times the energy", i, dimensions, ratio)
			}
		}
	}
}

func TestWindowsOweNothingToWhatTheirBufferHeld(t *testing.T) {
	pictures, _ := scenePictures()
	s := cellMapOf(pictures[0])
	for _, kind := range kinds {
		count, _ := kind.span(s)
		clean := windows{make([]byte, count*kind.size), make([]float32, count)}
		used := windows{bytes.Repeat([]byte{9}, count*kind.size), make([]float32, count)}
		kind.cut(s, 0, clean)
		kind.cut(s, 0, used)
		if !bytes.Equal(clean.vectors, used.vectors) {
			t.Errorf("%s windows keep old bytes", kind.name)
		}
	}
}

func TestCopiesComeFirst(t *testing.T) {
	pictures, themes := scenePictures()
	strongest := *scenes(t).method
	strongest.rerank = 2
	for name, c := range map[string]*collection{
		"default":              scenes(t),
		"strongest re-ranking": {&strongest, themes, scenes(t).signatures},
		"fitted on one":        index(fitted(t, pictures[:1], nil), pictures, themes),
	} {
		for seed := range uint64(20) {
			img := scene.Draw(seed, 192, 128)
			copies := c.with("copy", c.method.signImage(img),
				c.method.signImage(edit.Apply(img, edit.Resized, seed)), c.method.signImage(edit.Apply(img, edit.Recompressed, seed)))
			best := copies.search(c.signatures[seed], int(seed))[:3]
			if best[0].score != 1 || slices.ContainsFunc(best, func(m match) bool { return copies.classes[m.member] != "copy" || m.score < 0.9 }) {
				t.Errorf("%s: scene %d finds %v", name, seed, best)
			}
		}
	}
}

func TestColourModelsFindEachOther(t *testing.T) {
	c := scenes(t)
	for seed := range uint64(10) {
		original := scene.Draw(seed, 192, 128)
		versions := c
		for _, img := range []draw.Image{image.NewRGBA64(original.Rect), image.NewCMYK(original.Rect), image.NewPaletted(original.Rect, palette.Plan9)} {
			draw.FloydSteinberg.Draw(img, original.Rect, original, image.Point{})
			versions = versions.with("version", c.method.signImage(img))
		}
		family := []int{int(seed), len(c.signatures), len(c.signatures) + 1, len(c.signatures) + 2}
		for _, query := range family {
			if best := versions.search(versions.signatures[query], query)[:3]; slices.ContainsFunc(best, func(m match) bool { return !slices.Contains(family, m.member) }) {
				t.Errorf("scene %d: version %d finds %v", seed, query, best)
			}
		}
	}
}

func TestMirroredPictureScoresHigh(t *testing.T) {
	c := scenes(t)
	pictures, _ := scenePictures()
	for seed, pic := range pictures[:10] {
		mirrored := &picture.Picture{Width: pic.Width, Height: pic.Height, R: slices.Clone(pic.R), G: slices.Clone(pic.G), B: slices.Clone(pic.B)}
		for _, channel := range [][]uint8{mirrored.R, mirrored.G, mirrored.B} {
			for row := range slices.Chunk(channel, pic.Width) {
				slices.Reverse(row)
			}
		}
		if score := c.method.directScore(c.signatures[seed], c.method.sign(mirrored)); score < scoreOf(0.97, 1) {
			t.Errorf("scene %d scores %v against its mirror image", seed, score)
		}
	}
}

func TestStrangersRankAsWellAsMembers(t *testing.T) {
	const queries, top = 50, 10
	c := scenes(t)
	right := 0
	for seed := uint64(1000); seed < 1000+queries; seed++ {
		for _, m := range c.search(c.method.signImage(scene.Draw(seed, 192, 128)), nobody)[:top] {
			if c.classes[m.member] == scene.Theme(seed) {
				right++
			}
		}
	}
	if strangers, members := 100*float64(right)/(queries*top), c.evaluate(0, top).precision; members < 90 || strangers < members-2 {
		t.Errorf("precision is %.1f for strangers and %.1f for members", strangers, members)
	}
}

func checkBlanksMatchOnlyTheirLike(t *testing.T, c *collection) {
	t.Helper()
	var blanks, speckled [][]byte
	random := rand.New(rand.NewPCG(5, 6))
	for _, shade := range []color.RGBA{{255, 255, 255, 255}, {0, 0, 0, 255}, {128, 128, 128, 255}, {40, 90, 200, 255}} {
		img := flat(192, 128, shade)
		blanks = append(blanks, c.method.signImage(img))
		for at := 0; at < len(img.Pix); at += 4 {
			speck := uint8(random.IntN(2))
			img.Pix[at], img.Pix[at+1], img.Pix[at+2] = shade.R^speck, shade.G^speck, shade.B^speck
		}
		speckled = append(speckled, c.method.signImage(img))
	}
	for i, blank := range blanks {
		matches := c.with("speckled", speckled...).search(blank, nobody)
		if matches[0].member != len(c.signatures)+i || matches[0].score < 0.9 || matches[1].score > 0.6 {
			t.Errorf("blank %d finds %v", i, matches[:3])
		}
	}
}

func TestBlanksMatchOnlyTheirLike(t *testing.T) { checkBlanksMatchOnlyTheirLike(t, scenes(t)) }

// Whatever the model was fitted on and whatever else the collection holds, a cut
// at 0.7 keeps most look-alikes, and seven in ten of what it keeps are.
func TestScoresKeepTheirMeaning(t *testing.T) {
	pictures, themes := scenePictures()
	for _, sample := range []int{1, 5, 10, 100} {
		c := index(fitted(t, pictures[:sample], nil), pictures[100:], themes[100:])
		var passed, right int
		for query, stored := range c.signatures {
			for _, m := range c.search(stored, query) {
				if m.score >= 0.7 {
					passed++
					if c.classes[m.member] == c.classes[query] {
						right++
					}
				}
			}
		}
		const alikePairs = 100 * 9
		if right < passed*7/10 || right < alikePairs/2 {
			t.Errorf("fitted on %d: %d pairs reach 0.7, of which %d are among the %d alike", sample, passed, right, alikePairs)
		}
	}
	all := scenes(t)
	for _, size := range []int{1, 3, 9} {
		unrelated := &collection{all.method, themes[1:][:size], all.signatures[1:][:size]}
		if best := unrelated.search(all.signatures[0], nobody)[0]; best.score > 0.5 {
			t.Errorf("the best of %d unrelated pictures scores %v", size, best.score)
		}
	}
}

func TestRerankKeepsThePoolAheadOfTheRest(t *testing.T) {
	c := scenes(t)
	for _, pool := range []int{1, 2, 30, 100} {
		m := *c.method
		m.Pool = pool
		for query, stored := range c.signatures[:20] {
			matches := (&collection{&m, c.classes, c.signatures}).search(stored, query)
			if last, next := matches[pool-1].score, matches[pool].score; !(last >= next && matches[0].score < 1) {
				t.Errorf("pool of %d: query %d scores from %v to %v, and then %v", pool, query, matches[0].score, last, next)
			}
		}
	}
	if scores := c.method.Rerank(c.signatures[0], nil); len(scores) != 0 {
		t.Errorf("an empty pool scores %v", scores)
	}
}

func TestSharedNeighboursHaveTheTheme(t *testing.T) {
	c := scenes(t)
	const sameTheme = 9
	shared := c.method.SharedNeighbours(c.signatures[0], c.signatures[1:], sameTheme)
	alike := slices.DeleteFunc(slices.Clone(shared), func(at int) bool { return c.classes[at+1] != c.classes[0] })
	if len(alike) < 10 || len(alike) < len(shared)-2 {
		t.Errorf("shared %v, of which %v have the theme", shared, alike)
	}
}

func TestExplainSeparatesColourFromTheRest(t *testing.T) {
	c := scenes(t)
	sums := map[string]float32{}
	for seed := range uint64(10) {
		grey := c.method.signImage(edit.Apply(scene.Draw(seed, 192, 128), edit.Grey, seed))
		for _, part := range c.method.Load(c.signatures[seed]).Explain(c.method.Load(grey)).Parts {
			sums[part.Name] += part.Score
		}
	}
	if sums["colour"] >= min(sums["texture"], sums["shape"]) {
		t.Errorf("grey copies score %v", sums)
	}
}

func TestColourCanBeIgnored(t *testing.T) {
	pictures, _ := scenePictures()
	m := fitted(t, pictures[:20], map[string]string{"colour": "0"})
	original, grey := m.Load(m.sign(pictures[3])), m.Load(m.signImage(edit.Apply(pictures[3].Image(), edit.Grey, 0)))
	if score := original.Compare(grey).Value; score < scoreOf(0.99, 1) {
		t.Errorf("a grey copy scores %v", score)
	}
	if parts := original.Explain(grey).Parts; parts[0].Name == "colour" {
		t.Errorf("explained by %v", parts)
	}
}

func TestFitOnCopiesOfOnePicture(t *testing.T) {
	pictures, themes := scenePictures()
	c := index(fitted(t, slices.Repeat(pictures[:1], 50), nil), pictures[:60], themes[:60])
	if precision := c.evaluate(0, 5).precision; precision < 75 {
		t.Errorf("precision at 5 is %.0f", precision)
	}
}

func TestFitNeedsAPicture(t *testing.T) {
	if _, err := Fusion.Fit(t.Context(), methodtest.Sample{Pictures: make([]*picture.Picture, 3)}, Fusion.Defaults()); err == nil {
		t.Error("empty slots were fitted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fusion.Fit(ctx, methodtest.Sample{}, Fusion.Defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}

func TestDamagedBytes(t *testing.T) {
	c := scenes(t)
	model, err := c.method.marshal()
	if err != nil {
		t.Fatal(err)
	}
	for name, damaged := range map[string][]byte{
		"empty": nil,
		"zeros": make([]byte, len(model)),
		"short": model[:len(model)-1],
		"long":  append(bytes.Clone(model), 0),
		"−128":  append([]byte{0x80}, model[1:]...),
		"NaN":   append(bytes.Clone(model[:len(model)-4]), 0xff, 0xff, 0xff, 0xff),
	} {
		if _, err := Fusion.New(Fusion.Defaults(), damaged); !errors.Is(err, method.ErrBadModel) {
			t.Errorf("%s model: %v", name, err)
		}
	}
	if _, err := Fusion.New(method.Params{"dimensions": "64"}, model); !errors.Is(err, method.ErrBadModel) {
		t.Errorf("a model for other dimensions: %v", err)
	}
	garbage := make([]byte, 300)
	_, _ = rand.NewChaCha8([32]byte{}).Read(garbage)
	for _, size := range []int{0, 5, c.method.Length, 300} {
		damaged := c.with("damaged", garbage[:size])
		for _, m := range slices.Concat(damaged.search(c.signatures[0], 0), damaged.search(garbage[:size], nobody)) {
			if math.IsNaN(float64(m.score)) || m.score < 0 || m.score > 1 {
				t.Fatalf("a signature of %d bytes gives %v", size, m)
			}
		}
		c.method.Load(garbage[:size]).Explain(c.method.Load(c.signatures[0]))
	}
}

func BenchmarkSign(b *testing.B) {
	m := scenes(b).method
	pictures, _ := scenePictures()
	for i := 0; b.Loop(); i++ {
		m.sign(pictures[i%len(pictures)])
	}
}

func BenchmarkRerank(b *testing.B) {
	c := scenes(b)
	for i := 0; b.Loop(); i++ {
		c.method.Rerank(c.signatures[i%len(c.signatures)], c.signatures)
	}
}

func BenchmarkFit(b *testing.B) {
	pictures, _ := photos(b, "wang")
	for b.Loop() {
		fitted(b, pictures, nil)
	}
}
