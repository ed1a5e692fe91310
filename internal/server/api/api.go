// Package api is nearset's HTTP interface.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// Config is what the API works with.
type Config struct {
	Resources *process.Resources
	Queue     *queue.Queue
	Client    *tasks.Client

	// Sources are the places that callers may make collections from.
	Sources []storage.Location

	// Models are the pretrained models that callers may name, beside the methods' own.
	Models []string

	// AnySource lifts those limits, for a server whose only caller is its own user.
	AnySource bool

	Tokens  guard.Tokens
	Version string
}

// huma would leave the cause of a refusal to a list beside the detail, and echo the request in it.
func init() {
	plain := huma.NewError
	huma.NewError = func(status int, detail string, causes ...error) huma.StatusError {
		const mostCauses = 10
		causes = causes[:min(len(causes), mostCauses)]
		for _, cause := range causes {
			if located, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				detail += "; " + located.Location + ": " + located.Message
				located.Value = nil
			}
		}
		return plain(status, strings.TrimPrefix(detail, "validation failed; "), causes...)
	}
}

type server struct {
	Config
	api     huma.API
	results huma.Schema // any kind of job's

	permissions permissions
	spoolSpace  *semaphore.Weighted
}

// New returns the API, asynqmon, the metrics and the health checks, behind the guard.
func New(config Config) http.Handler {
	mux := http.NewServeMux()
	settings := huma.DefaultConfig("nearset", config.Version)
	settings.Info.Description = "Finds look-alike and duplicate images in S3 buckets."
	settings.CreateHooks = nil // no $schema links in the bodies
	settings.SchemasPath = ""
	settings.Formats = map[string]huma.Format{"application/json": strictJSON, "json": strictJSON}
	settings.DocsPath = "" // that page loads its scripts from outside
	settings.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	settings.Security = []map[string][]string{{"token": {}}}

	s := &server{Config: config, api: humago.New(mux, settings), spoolSpace: semaphore.NewWeighted(spoolDisk)}
	s.permissions = permissions{mux: mux, operations: map[string]string{}}
	s.Resources = config.Resources.Interactive()
	s.api.UseMiddleware(measured, s.dropNoParameter, s.admit)
	s.collectionRoutes()
	s.forgetRoute()
	s.searchRoutes()
	s.attachRoutes()
	s.analysisRoutes()
	s.duplicatesRoutes()
	s.checkRoutes()
	s.eventRoutes()
	s.jobRoutes()
	s.imageRoutes(mux)
	s.operatorRoutes(mux)
	return guard.Protect(formAsJSON(explainMisses(mux)), config.Tokens, s.permissions.admits)
}

// formAsJSON lets curl -d work without a header. No route takes a form.
func formAsJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
			r.Header.Set("Content-Type", "application/json")
		}
		next.ServeHTTP(w, r)
	})
}

// route registers a handler whose errors become problem documents.
func route[In, Out any](s *server, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	op.RejectUnknownQueryParameters = true
	s.permissions.operations[op.Method+" "+op.Path] = op.OperationID
	handler = takingBody(&op, handler)
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err == nil {
			return out, nil
		}
		status := statusOf(err)
		if status == http.StatusInternalServerError && ctx.Err() == nil {
			slog.Error("request failed", "operation", op.OperationID, "error", err)
		}
		return nil, huma.NewError(status, err.Error())
	})
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, problem.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, problem.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, catalog.ErrStale):
		return http.StatusPreconditionFailed
	case errors.Is(err, problem.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, problem.ErrBusy):
		return http.StatusTooManyRequests
	case errors.Is(err, problem.ErrInvalid):
		return http.StatusUnprocessableEntity
	case errors.Is(err, queue.ErrUnreachable):
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// reply is a JSON answer.
type reply[T any] struct{ Body T }

func replyWith[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

// Named is the path of a collection's routes.
type Named struct {
	Name string `path:"name" pattern:"^[a-z0-9][a-z0-9_-]{0,62}$" patternDescription:"1 to 63 lower-case letters, digits, - and _"`
}

// Paging asks for one page of a list.
type Paging struct {
	After string `query:"after" doc:"The previous page's next."`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

// Page ends one page of a list.
type Page struct {
	Next string `json:"next,omitempty" doc:"If there is more, what to give as after."`
}

// cut makes a page of items, which hold one more than the limit if there is more.
func cut[T any](items []T, paging Paging, name func(T) string) ([]T, Page) {
	if len(items) <= paging.Limit {
		return append([]T{}, items...), Page{}
	}
	return items[:paging.Limit], Page{Next: name(items[paging.Limit-1])}
}
