package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/audit"
	"github.com/nearset-search/nearset/internal/feature/export"
	"github.com/nearset-search/nearset/tasks"
)

func (s *server) dataSetRoutes() {
	enqueueRoute[tasks.AuditResult](s, huma.Operation{
		OperationID: "audit", Path: collectionPath + "/audits", Summary: "Enqueue a search for bad pictures, outliers and wrong labels",
	}, audit.Check)
	enqueueRoute[tasks.ExportResult](s, huma.Operation{
		OperationID: "export", Path: collectionPath + "/exports", Summary: "Enqueue the writing of keys, attributes and vectors to a file",
	}, export.Check)
}
