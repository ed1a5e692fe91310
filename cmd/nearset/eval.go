package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/nearset-search/nearset/internal/feature/evaluation"
	"github.com/nearset-search/nearset/tasks"
)

type evalCommand struct {
	Collection string   `arg:"" help:"The collection, whose images are both the queries and the matches."`
	Method     []string `placeholder:"M" help:"The methods to measure side by side, or all that it is indexed with."`
	paramFlags
	Labels  string `default:"folders" placeholder:"folders|FILE" help:"Where classes come from: each image's folder, or a CSV of key and label."`
	K       int    `short:"k" name:"count" default:"20" help:"The depth at which the table gives precision and recall."`
	Queries *int   `placeholder:"N" help:"Measure with a seeded sample of N queries, spread evenly over the classes."`
	Plots   string `placeholder:"FOLDER" help:"Save the plots there, as PNG files."`
	detachable
}

func (evalCommand) Help() string {
	return `Examples:

	nearset eval wang
	nearset eval wang --method all --plots plots
	nearset eval corel --method tnm --queries 200
	nearset eval shop --labels categories.csv -k 10`
}

func (c evalCommand) Run(a *app) error {
	if c.K < 1 {
		return fmt.Errorf("k must be from 1 to %d, not %d", tasks.MaxK, c.K)
	}
	params, paramErr := tasks.ParseParams(c.Param)
	classes, labelErr := a.readLabels(c.Labels)
	if err := cmp.Or(paramErr, labelErr, a.openStore()); err != nil {
		return err
	}
	request := tasks.EvaluationRequest{Methods: c.Method, Params: params, Labels: classes, K: c.K}
	if c.Queries != nil {
		request.Queries = *c.Queries
		if request.Queries < 1 {
			return fmt.Errorf("--queries must be 1 or more, not %d", request.Queries)
		}
	}
	if err := evaluation.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return err
	}
	if c.Plots != "" {
		if err := cmp.Or(os.MkdirAll(c.Plots, 0o777), c.checkOut(filepath.Join(c.Plots, "plot.png"))); err != nil {
			return err
		}
	}
	return runJob(a, c.detachable, c.Collection, request, func(job started, result tasks.EvaluationResult) error {
		if c.Plots != "" {
			var plots []download
			for _, file := range []string{result.Files.PrecisionRecall, result.Files.PrecisionAtK, result.Files.Classes} {
				plots = append(plots, download{file, filepath.Join(c.Plots, file)})
			}
			if err := a.save(job.Job, plots); err != nil {
				return err
			}
		}
		if result.Unmatched > 0 {
			note("The collection lacks %d of the labelled keys, such as %q.", result.Unmatched, result.UnmatchedKeys[0])
		}
		if result.Unsigned > 0 {
			note("%d images have no imported vector, and are not used as queries.", result.Unsigned)
		}
		if result.Unlabelled+result.Alone > 0 {
			note("Ranked, but not used as queries: %d without a class, %d alone in theirs.", result.Unlabelled, result.Alone)
		}
		return show(a, struct {
			started
			tasks.EvaluationResult
		}{job, result}, func(t *table) { c.tabulate(t, result) })
	})
}

// tabulate ends with the methods' totals, which stay in sight below many classes.
func (c evalCommand) tabulate(t *table, result tasks.EvaluationResult) {
	percent := func(share float64) string { return fmt.Sprintf("%5.1f", 100*share) }
	cutoff := slices.IndexFunc(result.AtK, func(at tasks.Cutoff) bool { return at.K == c.K })

	heading := []any{fmt.Sprintf("CLASS (P@%d / mAP, %%)", c.K), "QUERIES"}
	for _, method := range result.Methods {
		heading = append(heading, method.Method)
	}
	t.row(heading...)
	for i, class := range result.Classes {
		cells := []any{class.Class, class.Queries}
		for _, method := range result.Methods {
			cells = append(cells, percent(method.Classes[i].AtK[cutoff].Precision)+" /"+percent(method.Classes[i].MAP))
		}
		t.row(cells...)
	}
	t.row()
	t.row("METHOD", "QUERIES", fmt.Sprintf("P@%d %%", c.K), fmt.Sprintf("R@%d %%", c.K), "mAP %")
	for _, method := range result.Methods {
		t.row(method.Method, method.Queries, percent(method.AtK[cutoff].Precision), percent(method.AtK[cutoff].Recall), percent(method.MAP))
	}
}
