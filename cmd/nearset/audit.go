package main

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/nearset-search/nearset/internal/feature/audit"
	"github.com/nearset-search/nearset/tasks"
)

// shownFindings is how many of a kind, and how many clusters, the text shows.
const shownFindings = 10

type auditCommand struct {
	Collection string `arg:"" help:"The collection to audit."`
	Method     string `placeholder:"M" help:"The method that says which images are alike; by default, a neural one if the collection has one."`
	Labels     string `placeholder:"folders|FILE" help:"Check these labels: each image's folder, or a table of key and label."`
	Outliers   int    `placeholder:"N" help:"List the N most unusual images, and not just those that stand out."`
	Clusters   int    `placeholder:"N" help:"How many clusters to make; by default, more for a larger collection, up to 100."`
	Out        string `placeholder:"FILE" help:"Save all the findings as CSV."`
	detachable
}

func (auditCommand) Help() string {
	return `Examples:

	nearset audit photos
	nearset audit train --labels folders --out findings.csv
	nearset audit shop --labels categories.csv --method dinov2`
}

func (c auditCommand) Run(a *app) error {
	labels, err := a.readLabels(c.Labels)
	if err = cmp.Or(err, c.checkOut(c.Out), a.openStore()); err != nil {
		return err
	}
	request := tasks.AuditRequest{Method: c.Method, Labels: labels, Outliers: c.Outliers, Clusters: c.Clusters}
	if err := audit.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return err
	}
	return runJob(a, c.detachable, c.Collection, request, func(job started, result tasks.AuditResult) error {
		if c.Out != "" {
			if err := a.save(job.Job, []download{{result.Files.CSV, c.Out}}); err != nil {
				return err
			}
		}
		err := show(a, struct {
			started
			tasks.AuditResult
		}{job, result}, func(t *table) { c.tabulate(t, result) })
		for _, warning := range result.Warnings {
			note("%s", warning)
		}
		return err
	})
}

func (c auditCommand) tabulate(t *table, result tasks.AuditResult) {
	byKind := map[tasks.FindingKind][]tasks.Finding{}
	for _, finding := range result.Findings {
		byKind[finding.Kind] = append(byKind[finding.Kind], finding)
	}
	for _, kind := range tasks.FindingKinds {
		findings := byKind[kind]
		if len(findings) == 0 {
			continue
		}
		t.row(heading(string(kind), len(findings)))
		for _, f := range findings[:min(len(findings), shownFindings)] {
			t.row(fmt.Sprintf("  %.2f  %s%s", f.Score, f.Key, remark(f)))
		}
		t.row()
	}
	if len(result.Clusters) > 0 {
		t.row(heading("clusters", len(result.Clusters)))
		for _, cluster := range result.Clusters[:min(len(result.Clusters), shownFindings)] {
			t.row(fmt.Sprintf("  %d like", len(cluster.Keys)), cluster.Typical)
		}
		t.row()
	}
	t.row(fmt.Sprintf("%s: %s among %s; --out and --json give them all",
		c.Collection, english.Plural(len(result.Findings), "finding", ""), english.Plural(result.Images, "image", "")))
}

func heading(what string, count int) string {
	if count > shownFindings {
		return fmt.Sprintf("%s: %d, the first %d", what, count, shownFindings)
	}
	return fmt.Sprintf("%s: %d", what, count)
}

func remark(f tasks.Finding) string {
	switch f.Kind {
	case tasks.Mislabelled:
		return fmt.Sprintf("  (labelled %s, likely %s)", f.Label, f.LikelyLabel)
	case tasks.ConflictingLabels:
		return fmt.Sprintf("  (labelled %s; its copy %s is %s)", f.Label, f.CopyKey, f.CopyLabel)
	default:
		return ""
	}
}
