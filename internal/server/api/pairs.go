package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/evaluation"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/tasks"
)

func (s *server) pairRoutes() {
	enqueueRoute[tasks.MatrixResult](s, huma.Operation{
		OperationID: "matrix", Path: collectionPath + "/matrices", Summary: "Enqueue a matrix of scores, or of each image's best matches",
	}, matrix.Check)
	enqueueRoute[tasks.EvaluationResult](s, huma.Operation{
		OperationID: "evaluation", Path: collectionPath + "/evaluations", Summary: "Enqueue a measurement of methods against known classes",
	}, evaluation.Check)
}
