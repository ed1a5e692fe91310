package evaluation

import (
	"bytes"
	"cmp"
	"context"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/tasks"
)

const (
	plotWidth, plotHeight = 7.5 * vg.Inch, 4.5 * vg.Inch
	legendWidth           = 1.1 * vg.Inch

	plottedClasses = 20
	longestName    = 28
)

// chart is a plot with one series for each method.
type chart struct {
	title, x, y string
	points      func(tasks.MethodEvaluation) plotter.XYs
	names       []string // if set, what the y axis lists; the points are then not joined
}

func (e *evaluator) publishPlots(ctx context.Context, run *runner.Run, methods []tasks.MethodEvaluation) (tasks.EvaluationFiles, error) {
	files := tasks.EvaluationFiles{PrecisionRecall: "precision-recall.png", PrecisionAtK: "precision-at-k.png", Classes: "classes.png"}
	for name, c := range map[string]chart{
		files.PrecisionRecall: {title: "Precision and recall", x: "recall", y: "precision", points: curvePoints},
		files.PrecisionAtK:    {title: "Precision among the first k matches", x: "k", y: "precision", points: depthPoints},
		files.Classes:         classChart(methods[0].Classes),
	} {
		var png bytes.Buffer
		if err := e.Budget.Compute(ctx, 0, func(ctx context.Context) error { return c.draw(&png, methods) }); err != nil {
			return files, err
		}
		if err := document.PutFile(ctx, e.Store, run.ResultKey(name), bytes.NewReader(png.Bytes()), int64(png.Len())); err != nil {
			return files, err
		}
	}
	return files, nil
}

func curvePoints(m tasks.MethodEvaluation) (points plotter.XYs) {
	for step, precision := range m.Curve {
		points = append(points, plotter.XY{X: float64(step) / recallSteps, Y: precision})
	}
	return points
}

func depthPoints(m tasks.MethodEvaluation) (points plotter.XYs) {
	for _, cutoff := range m.AtK {
		points = append(points, plotter.XY{X: float64(cutoff.K), Y: cutoff.Precision})
	}
	return points
}

// classChart lists the largest classes, with the first method's best at the top.
func classChart(classes []tasks.ClassEvaluation) chart {
	shown := make([]int, len(classes))
	for i := range shown {
		shown[i] = i
	}
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(classes[b].Queries, classes[a].Queries) })
	shown = shown[:min(len(shown), plottedClasses)]
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(classes[a].MAP, classes[b].MAP) })

	c := chart{title: "Mean average precision by class", x: "mAP", points: func(m tasks.MethodEvaluation) (points plotter.XYs) {
		for y, class := range shown {
			points = append(points, plotter.XY{X: m.Classes[class].MAP, Y: float64(y)})
		}
		return points
	}}
	for _, class := range shown {
		name := []rune(strings.Join(strings.Fields(classes[class].Class), " "))
		if len(name) > longestName {
			name = append([]rune("…"), name[len(name)-longestName:]...)
		}
		c.names = append(c.names, string(name))
	}
	return c
}

func (c chart) draw(png *bytes.Buffer, methods []tasks.MethodEvaluation) error {
	p := plot.New()
	legend := plot.NewLegend()
	p.Title.Text = c.title
	p.X.Label.Text = c.x
	p.Y.Label.Text = c.y
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for i, method := range methods {
		line, marks, err := plotter.NewLinePoints(c.points(method))
		if err != nil {
			return err
		}
		line.Color = plotutil.DarkColors[i%len(plotutil.DarkColors)]
		line.Width = vg.Points(1.5)
		marks.Color = line.Color
		marks.Shape = plotutil.Shape(i + 5)
		marks.Radius = vg.Points(3)
		if c.names == nil {
			p.Add(line)
		}
		p.Add(marks)
		legend.Add(method.Method, marks)
	}
	p.X.Min, p.X.Max = 0, max(p.X.Max, 1)
	p.Y.Min, p.Y.Max = 0, 1
	if c.names != nil {
		p.NominalY(c.names...)
		p.Y.Min, p.Y.Max = -0.5, float64(len(c.names))-0.5
	}

	image := vgimg.New(plotWidth, plotHeight)
	canvas := draw.Crop(draw.New(image), vg.Points(6), 0, vg.Points(6), -vg.Points(6))
	p.Draw(draw.Crop(canvas, 0, -legendWidth, 0, 0))
	legend.Top = true
	legend.Left = true
	legend.Draw(draw.Crop(canvas, plotWidth-legendWidth, 0, 0, -vg.Points(20)))
	_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(png)
	return err
}
