package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/tasks"
)

func (s *server) settingsRoutes() {
	route(s, huma.Operation{
		OperationID: "put-collection", Method: http.MethodPut, Path: collectionPath, Tags: []string{"collections"}, MaxBodyBytes: maxRequest,
		Summary: "Create a collection or change it; the next index job applies the change",
	}, s.putCollection)
	route(s, jobOperation[tasks.IndexResult](s, huma.Operation{
		OperationID: "index", Path: collectionPath + "/index", Summary: "Enqueue a reindex of the source, or of some keys",
	}), s.startIndexing)
}

// CollectionSettings defines a collection. What is left out stays as it is.
type CollectionSettings struct {
	Source   string        `json:"source,omitempty" doc:"A folder or s3://bucket/prefix. It can change only to a place that the same files have moved to."`
	Methods  []string      `json:"methods,omitempty" doc:"These replace the collection's. A new one gets fusion by default."`
	Params   tasks.Params  `json:"params,omitempty"`
	Exclude  []string      `json:"exclude,omitempty" doc:"Patterns, as in .gitignore, of what is not indexed. These replace the collection's."`
	Include  []string      `json:"include,omitempty" doc:"Patterns that bring back something excluded, or else limit what is indexed. These replace the collection's."`
	Schedule string        `json:"schedule,omitempty" doc:"When to reindex unasked: a cron line in UTC, @daily, @every 15m, or off."`
	Labels   *tasks.Labels `json:"labels,omitempty" doc:"To fit the methods that can learn from labels."`
}

// summaryReply is a collection, with the ETag of its settings.
type summaryReply struct {
	ETag string `header:"ETag"`
	Body catalog.Summary
}

func (s *server) getCollection(ctx context.Context, in *Named) (*summaryReply, error) {
	summary, err := catalog.Summarise(ctx, s.Resources.Indexes.Of(in.Name))
	return &summaryReply{ETag: summary.ETag, Body: summary}, err
}

// Precondition guards a change of settings.
type Precondition struct {
	IfMatch string `header:"If-Match" doc:"The collection's ETag as it was read. If the settings have changed since, the answer is 412."`
}

// etags takes weak tags too, which a compressing proxy makes of ours.
func (p Precondition) etags() []string {
	return strings.FieldsFunc(strings.ReplaceAll(p.IfMatch, "W/", ""), func(r rune) bool { return r == ',' || r == ' ' })
}

func (s *server) putCollection(ctx context.Context, in *struct {
	Named
	Precondition
	Body CollectionSettings
}) (*summaryReply, error) {
	request := tasks.IndexRequest{
		Source: in.Body.Source, Methods: in.Body.Methods, Params: in.Body.Params,
		Exclude: in.Body.Exclude, Include: in.Body.Include, Labels: in.Body.Labels, Schedule: in.Body.Schedule,
	}
	if err := s.allowSettings(request); err != nil {
		return nil, err
	}
	change := catalog.Change{IndexRequest: request, Given: time.Now(), Replace: true, IfMatch: in.etags()}
	if _, err := catalog.Save(ctx, s.Resources, in.Name, change); err != nil {
		return nil, err
	}
	return s.getCollection(ctx, &in.Named)
}

// startIndexing refuses at once the settings that the client would leave to the job, and saves
// a new source if this process can read it. It does so as of the job's creation, so that a
// request which is repeated with its idempotency key undoes nothing that came between.
func (s *server) startIndexing(ctx context.Context, in *struct {
	Named
	Idempotent
	Body *tasks.IndexRequest
}) (*accepted, error) {
	request := *cmp.Or(in.Body, new(tasks.IndexRequest))
	if err := s.allowSettings(request); err != nil {
		return nil, err
	}
	change := catalog.Change{IndexRequest: request, Given: time.Now(), Late: in.IdempotencyKey != ""}
	if err := catalog.Check(ctx, s.Resources.Indexes.Of(in.Name), change); err != nil {
		return nil, err
	}
	job, err := s.Client.EnqueueOnce(ctx, in.IdempotencyKey, in.Name, request)
	if err != nil {
		return nil, err
	}
	change.Given = job.Created
	change.Late = true
	_, _ = catalog.Save(ctx, s.Resources, in.Name, change) // the job tries again, and reports what fails
	return accept(job, nil)
}

func (s *server) allowSettings(request tasks.IndexRequest) error {
	if request.Source == "" {
		return s.allowModels(request.Params)
	}
	return cmp.Or(s.allow(request.Source), s.allowModels(request.Params))
}
