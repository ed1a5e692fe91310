package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/server/guard"
)

// admittedOperations says what the limited tokens may do. Whatever is not listed here
// needs NEARSET_TOKEN. A reading operation changes nothing and starts no job.
var admittedOperations = map[guard.Role][]string{
	guard.Reader: {
		"list-collections", "get-collection", "list-skipped", "list-methods", "list-images", "get-thumbnail", "get-attributes",
		"search", "explain", "check", "preview", "differences",
		"list-jobs", "get-job", "get-result", "get-duplicates",
	},
	guard.Notifier: {"events"},
}

// pagesToRead are the patterns, outside the API, that the read token may get. The first is the web UI.
var pagesToRead = []string{"/", "GET /metrics", "GET /openapi.json", "GET /openapi.yaml"}

// permissions is a guard.Policy for the routes of a mux.
type permissions struct {
	mux        *http.ServeMux
	operations map[string]string // the ID of each of the API's patterns
}

func (p permissions) admits(role guard.Role, r *http.Request) bool {
	_, pattern := p.mux.Handler(r)
	if id, ok := p.operations[pattern]; ok {
		return slices.Contains(admittedOperations[role], id)
	}
	return role == guard.Reader && slices.Contains(pagesToRead, pattern) && (r.Method == http.MethodGet || r.Method == http.MethodHead)
}

// mayStartJobs is for the reading operations that some parameters turn into a job.
func mayStartJobs(ctx context.Context) error {
	if guard.RoleOf(ctx) != guard.Administrator {
		return problem.Forbidden("this request would start a job on the workers, which needs NEARSET_TOKEN")
	}
	return nil
}
