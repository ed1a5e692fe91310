package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/audit"
	"github.com/nearset-search/nearset/internal/feature/evaluation"
	"github.com/nearset-search/nearset/internal/feature/export"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/tasks"
)

// analysisRoutes start the jobs that read a whole index and write files.
func (s *server) analysisRoutes() {
	enqueueRoute[tasks.MatrixResult](s, huma.Operation{
		OperationID: "matrix", Path: collectionPath + "/matrices", Summary: "Enqueue a matrix of scores, or of each image's best matches",
	}, matrix.Check)
	enqueueRoute[tasks.EvaluationResult](s, huma.Operation{
		OperationID: "evaluation", Path: collectionPath + "/evaluations", Summary: "Enqueue a measurement of methods against known classes",
	}, evaluation.Check)
	enqueueRoute[tasks.AuditResult](s, huma.Operation{
		OperationID: "audit", Path: collectionPath + "/audits", Summary: "Enqueue a search for bad pictures, outliers and wrong labels",
	}, audit.Check)
	enqueueRoute[tasks.ExportResult](s, huma.Operation{
		OperationID: "export", Path: collectionPath + "/exports", Summary: "Enqueue the writing of keys, attributes and vectors to a file",
	}, export.Check)
}
