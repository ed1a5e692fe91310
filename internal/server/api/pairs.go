package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/internal/feature/evaluation"
	"github.com/nearset-search/nearset/internal/feature/matrix"
)

func (s *server) pairRoutes() {
	enqueueRoute(s, huma.Operation{
		OperationID: "matrix", Path: collectionPath + "/matrices", Summary: "Enqueue a matrix of scores, or of each image's best matches",
	}, matrix.Check)
	enqueueRoute(s, huma.Operation{
		OperationID: "duplicates", Path: collectionPath + "/duplicates", Summary: "Enqueue a search for copies of the same picture",
	}, duplicates.Check)
	enqueueRoute(s, huma.Operation{
		OperationID: "evaluation", Path: collectionPath + "/evaluations", Summary: "Enqueue a measurement of methods against known classes",
	}, evaluation.Check)
}
