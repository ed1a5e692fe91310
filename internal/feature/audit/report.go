package audit

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/base/spreadsheet"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// report is an audit's result as it grows.
type report struct {
	tasks.AuditResult
	*dataSet

	// blank holds the rows that show nothing, whose neighbours mean nothing.
	blank bitset.Set
}

func newReport(snapshot *index.Snapshot, d *dataSet) *report {
	r := &report{dataSet: d, blank: bitset.New(snapshot.Len()), AuditResult: tasks.AuditResult{
		Generation: snapshot.Generation,
		Images:     snapshot.Len(),
		Labelled:   snapshot.Len() - d.classSizes[unlabelled],
		Findings:   []tasks.Finding{},
		Clusters:   []tasks.Cluster{},
		Files:      tasks.AuditFiles{CSV: csvFile},
	}}
	if len(d.unmatched) > 0 {
		r.warn("The collection lacks %d of the labelled keys, such as %q.", len(d.unmatched), d.unmatched[0])
	}
	return r
}

func (r *report) add(row int, finding tasks.Finding, score float64) {
	finding.Key = r.keys[row]
	finding.Label = r.label(row)
	finding.Score = float32(score)
	r.Findings = append(r.Findings, finding)
}

func (r *report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// adviseOnMethod says how far the method can be trusted with outliers and labels.
func (r *report) adviseOnMethod(m measure.Measure, g graph) {
	// Below this, a third or more of the mislabelled findings were wrong in the sets that were measured.
	const fairAgreement = 0.7
	if share, known := r.agreement(g); known && share < fairAgreement {
		r.warn("By %s, only %.0f%% of an image's neighbours share its label, so many of those called mislabelled will be labelled rightly.", r.Method, 100*share)
	}
	if m.Definition.Fit != nil {
		r.warn("%s compares colour, texture and layout. If the images differ by what they show, a neural method finds outliers and wrong labels much better: index with the method dinov2, and audit again.", r.Method)
	}
}

func writeCSV(w io.Writer, findings []tasks.Finding) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"key", "kind", "score", "label", "likely_label", "copy_key", "copy_label"}) // Error reports it
	for _, f := range findings {
		_ = table.Write([]string{
			spreadsheet.Text(f.Key), string(f.Kind), strconv.FormatFloat(float64(f.Score), 'f', 3, 32),
			spreadsheet.Text(f.Label), spreadsheet.Text(f.LikelyLabel), spreadsheet.Text(f.CopyKey), spreadsheet.Text(f.CopyLabel),
		})
	}
	table.Flush()
	return table.Error()
}
