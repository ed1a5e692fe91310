package tasks

import "github.com/nearset-search/nearset/internal/base/problem"

// KindAudit is the kind of the job that an AuditRequest starts.
const KindAudit Kind = "audit"

// MaxClusters is the most clusters that an audit makes.
const MaxClusters = 1000

// AuditRequest looks for faults in a data set, from what its index holds. It reads no image.
type AuditRequest struct {
	Method   string  `json:"method,omitempty" doc:"A method whose signatures are vectors. By default, a neural one if the collection has one."`
	Labels   *Labels `json:"labels,omitempty" doc:"The labels to check. By default, there are none."`
	Outliers int     `json:"outliers,omitempty" doc:"List this many of the most unusual images. By default, those that stand out."`
	Clusters int     `json:"clusters,omitempty" doc:"How many clusters to make. By default, it grows with the collection, up to 100."`
}

// Kind implements Request.
func (AuditRequest) Kind() Kind { return KindAudit }

// Validate implements Request.
func (r AuditRequest) Validate() error {
	switch {
	case r.Outliers < 0:
		return problem.Invalid("outliers must be 1 or more, not %d", r.Outliers)
	case r.Clusters < 0 || r.Clusters > MaxClusters:
		return problem.Invalid("clusters must be from 1 to %d, not %d", MaxClusters, r.Clusters)
	default:
		return r.Labels.validate()
	}
}

// FindingKind is what an audit holds against an image.
type FindingKind string

// The kinds of finding.
const (
	Blurry            FindingKind = "blurry"
	Dark              FindingKind = "dark"
	Bright            FindingKind = "bright"
	Blank             FindingKind = "blank"
	Tiny              FindingKind = "tiny"
	Outlier           FindingKind = "outlier"            // it is unlike every other image
	Mislabelled       FindingKind = "mislabelled"        // the images most like it have another label
	ConflictingLabels FindingKind = "conflicting_labels" // a copy of it has another label
)

// FindingKinds lists the kinds in the order of an audit's findings.
var FindingKinds = []FindingKind{Blurry, Dark, Bright, Blank, Tiny, Outlier, Mislabelled, ConflictingLabels}

// AuditResult lists what an audit found.
type AuditResult struct {
	Method     string `json:"method,omitempty" doc:"Empty if the collection has no vectors, so that only picture quality was judged."`
	Generation int64  `json:"generation"`
	Images     int    `json:"images"`
	Labelled   int    `json:"labelled" doc:"How many of the images have a label."`

	Findings []Finding `json:"findings" doc:"By kind, and within a kind the highest score first."`
	Clusters []Cluster `json:"clusters" doc:"The largest first."`

	Warnings []string   `json:"warnings,omitempty" doc:"What could not be judged, and what would judge better."`
	Files    AuditFiles `json:"files"`
}

func (AuditResult) kind() Kind { return KindAudit }

// AuditFiles names an audit's result files.
type AuditFiles struct {
	CSV string `json:"csv" doc:"A line for each finding."`
}

// Finding is one fault of one image.
type Finding struct {
	Key   string      `json:"key"`
	Kind  FindingKind `json:"kind" enum:"blurry,dark,bright,blank,tiny,outlier,mislabelled,conflicting_labels"`
	Score float32     `json:"score" doc:"How marked the fault is, up to 1. It is 0.5 at the threshold, and is no probability."`

	Label       string `json:"label,omitempty" doc:"The image's own."`
	LikelyLabel string `json:"likely_label,omitempty" doc:"For mislabelled: that of the images most like it."`
	CopyKey     string `json:"copy_key,omitempty" doc:"For conflicting_labels: a copy of it that has another label."`
	CopyLabel   string `json:"copy_label,omitempty" doc:"That copy's label."`
}

// Cluster is images that are alike.
type Cluster struct {
	Typical string   `json:"typical" doc:"The key of the image nearest to its centre."`
	Keys    []string `json:"keys" doc:"The most typical first."`
}
