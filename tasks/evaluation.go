package tasks

import "github.com/nearset-search/nearset/internal/base/problem"

// EvaluationRequest measures how well methods find the other images of an image's class.
type EvaluationRequest struct {
	Methods []string `json:"methods,omitempty" doc:"By default, the collection's first. \"all\" stands for every one that it is indexed with."`
	Params  Params   `json:"params,omitempty"`
	Labels  *Labels  `json:"labels,omitempty" doc:"By default, an image's class is its folder."`
	K       int      `json:"k,omitempty" doc:"A depth to report precision and recall at, besides 1, 5, 10, 20, 50 and 100."`
	Queries int      `json:"queries,omitempty" doc:"Use a seeded sample of this many queries, spread evenly over the classes. By default, every image with a class is one."`
}

// KindEvaluation is the kind of the job that an EvaluationRequest starts.
const KindEvaluation Kind = "evaluation"

// Kind implements Request.
func (EvaluationRequest) Kind() Kind { return KindEvaluation }

func (EvaluationResult) kind() Kind { return KindEvaluation }

// Validate implements Request.
func (r EvaluationRequest) Validate() error {
	switch {
	case r.K < 0 || r.K > MaxK:
		return problem.Invalid("k must be from 1 to %d, not %d", MaxK, r.K)
	case r.Queries < 0:
		return problem.Invalid("queries must be 1 or more, not %d", r.Queries)
	default:
		return r.Labels.validate()
	}
}

// validate takes nil for no labels.
func (l *Labels) validate() error {
	if l != nil && l.Folders == (len(l.ByKey) > 0) {
		return problem.Invalid("labels come either from folders or by key")
	}
	return nil
}

// EvaluationResult measures methods. Its own fields repeat the first method's.
type EvaluationResult struct {
	MethodEvaluation

	Methods    []MethodEvaluation `json:"methods"`
	Generation int64              `json:"generation"`

	Images        int      `json:"images"`
	Unlabelled    int      `json:"unlabelled" doc:"Images without a class. They are ranked, but are never queries and never relevant."`
	Alone         int      `json:"alone" doc:"Images that are the only one of their class, and so are not queries."`
	Unsigned      int      `json:"unsigned,omitempty" doc:"Images that lack a vector in an imported method. All the methods treat them as unlabelled."`
	Unmatched     int      `json:"unmatched" doc:"Labelled keys that the collection does not have."`
	UnmatchedKeys []string `json:"unmatched_keys,omitempty" doc:"The first 100 of those."`

	Files EvaluationFiles `json:"files"`
}

// EvaluationFiles names an evaluation's plots, which are PNG files.
type EvaluationFiles struct {
	PrecisionRecall string `json:"precision_recall" doc:"Each method's precision-recall curve."`
	PrecisionAtK    string `json:"precision_at_k" doc:"Each method's precision by depth."`
	Classes         string `json:"classes" doc:"Each method's mAP for the largest classes."`
}

// MethodEvaluation is one method's measures, over all queries and by class.
type MethodEvaluation struct {
	Method string `json:"method"`
	Retrieval

	Classes   []ClassEvaluation `json:"classes" doc:"Those with a query, in the order of their names."`
	Estimated int64             `json:"estimated" doc:"The scores for which the method ran out of its work budget."`
}

// ClassEvaluation is the measures of the queries of one class.
type ClassEvaluation struct {
	Class string `json:"class"`
	Retrieval
}

// Retrieval is means over queries, from 0 to 1. Each query ranks every other image,
// and those of its class are relevant.
type Retrieval struct {
	Queries       int       `json:"queries"`
	PrecisionAt20 float64   `json:"precision_at_20"`
	MAP           float64   `json:"map" doc:"Mean average precision over the full ranking."`
	AtK           []Cutoff  `json:"at_k"`
	Curve         []float64 `json:"curve" doc:"Interpolated precision at recall 0, 0.1, …, 1."`
}

// Cutoff is precision and recall among the first K matches, or among all, if there are fewer.
type Cutoff struct {
	K         int     `json:"k"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
}
