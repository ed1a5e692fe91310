package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/feature/reindex"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const collectionPath = "/v1/collections/{name}"

func (s *server) collectionRoutes() {
	tags := []string{"collections"}
	route(s, huma.Operation{
		OperationID: "list-collections", Method: http.MethodGet, Path: "/v1/collections", Tags: tags,
		Summary: "List the collections, and the sources that new ones may be made from",
	}, s.listCollections)
	route(s, huma.Operation{
		OperationID: "put-collection", Method: http.MethodPut, Path: collectionPath, Tags: tags, MaxBodyBytes: maxRequest,
		Summary: "Create a collection or change it; the next index job applies the change",
	}, s.putCollection)
	route(s, huma.Operation{
		OperationID: "get-collection", Method: http.MethodGet, Path: collectionPath, Tags: tags,
		Summary: "Show a collection and its index",
	}, func(ctx context.Context, in *Named) (*reply[catalog.Summary], error) {
		return replyWith(catalog.Summarise(ctx, s.Resources.Indexes.Of(in.Name)))
	})
	route(s, huma.Operation{
		OperationID: "delete-collection", Method: http.MethodDelete, Path: collectionPath, Tags: tags,
		Summary: "Delete a collection and its index, but nothing in its source",
	}, func(ctx context.Context, in *Named) (*struct{}, error) {
		return nil, s.Resources.Indexes.Of(in.Name).Destroy(ctx)
	})
	route(s, huma.Operation{
		OperationID: "list-skipped", Method: http.MethodGet, Path: collectionPath + "/skipped", Tags: tags,
		Summary: "List the objects that are not usable images, with the reasons",
	}, s.listSkipped)
	enqueueRoute[tasks.IndexResult](s, huma.Operation{
		OperationID: "index", Path: collectionPath + "/index", Summary: "Enqueue a reindex of the source, or of some keys",
	}, s.checkIndexing)
	route(s, huma.Operation{
		OperationID: "list-methods", Method: http.MethodGet, Path: "/v1/methods", Tags: tags,
		Summary: "List the methods and their parameters",
	}, func(context.Context, *struct{}) (*reply[registry.Catalogue], error) {
		return replyWith(registry.Describe(), nil)
	})
}

// CollectionPage is one page of the collections.
type CollectionPage struct {
	Collections []catalog.Summary `json:"collections"`
	Sources     []string          `json:"sources" doc:"New collections may be made from these, and from what is below them."`
	Page
}

func (s *server) listCollections(ctx context.Context, in *Paging) (*reply[CollectionPage], error) {
	names, err := collection.Names(ctx, s.Resources.Store)
	if err != nil {
		return nil, err
	}
	page := CollectionPage{Sources: []string{}}
	for _, source := range s.Sources {
		page.Sources = append(page.Sources, source.String())
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name <= in.After })
	names, page.Page = cut(names, *in, func(name string) string { return name })
	page.Collections, err = catalog.Summaries(ctx, s.Resources.Indexes, names)
	return replyWith(page, err)
}

// CollectionSettings defines a collection. What is left out stays as it is.
type CollectionSettings struct {
	Source   string        `json:"source" minLength:"1" doc:"A folder or s3://bucket/prefix. It cannot be changed."`
	Methods  []string      `json:"methods,omitempty" doc:"These replace the collection's. A new one gets fusion by default."`
	Params   tasks.Params  `json:"params,omitempty"`
	Schedule string        `json:"schedule,omitempty" doc:"When to reindex unasked: a cron line in UTC, @daily, @every 15m, or off."`
	Labels   *tasks.Labels `json:"labels,omitempty" doc:"To fit the methods that can learn from labels."`
}

func (s *server) putCollection(ctx context.Context, in *struct {
	Named
	Body CollectionSettings
}) (*reply[catalog.Summary], error) {
	if err := cmp.Or(s.allow(in.Body.Source), s.allowModels(in.Body.Params)); err != nil {
		return nil, err
	}
	methods, err := registry.Expand(in.Body.Methods)
	if err != nil {
		return nil, err
	}
	request := tasks.IndexRequest{Source: in.Body.Source, Methods: methods, Params: in.Body.Params, Labels: in.Body.Labels, Schedule: in.Body.Schedule}
	if len(methods) > 0 {
		request.DropMethods = slices.DeleteFunc(registry.Names(), func(name string) bool { return slices.Contains(methods, name) })
	}
	if _, _, err := reindex.Define(ctx, s.Resources, in.Name, request); err != nil {
		return nil, err
	}
	return replyWith(catalog.Summarise(ctx, s.Resources.Indexes.Of(in.Name)))
}

func (s *server) checkIndexing(ctx context.Context, indexes *index.Library, name string, request tasks.IndexRequest) error {
	if err := s.allowModels(request.Params); err != nil {
		return err
	}
	if request.Source != "" {
		if err := s.allow(request.Source); err != nil {
			return err
		}
		request.Source = "" // the job compares it in its canonical spelling
	}
	c, err := collection.Load(ctx, indexes.Store(), name)
	if err == nil {
		_, err = catalog.Amend(c, request)
	}
	if index.IsDamage(err) {
		return nil // the job repairs it
	}
	return err
}

// allow gives one answer for every place that is not allowed, so that it says
// nothing about what exists there.
func (s *server) allow(source string) error {
	location, err := storage.ParseLocation(source)
	if s.AnySource {
		return err
	}
	if err == nil && slices.ContainsFunc(s.Sources, func(allowed storage.Location) bool {
		_, within := location.Within(allowed)
		return within
	}) {
		return nil
	}
	return problem.Forbidden("%q is not within an allowed source; add it to NEARSET_SOURCES where the API runs", source)
}

// SkippedPage is one page of a collection's skipped objects.
type SkippedPage struct {
	Skipped []index.Skip `json:"skipped"`
	Page
}

func (s *server) listSkipped(ctx context.Context, in *struct {
	Named
	Paging
}) (*reply[SkippedPage], error) {
	skips, err := s.Resources.Indexes.Of(in.Name).Skips(ctx, in.After, in.Limit+1)
	var page SkippedPage
	page.Skipped, page.Page = cut(skips, in.Paging, func(skip index.Skip) string { return skip.Key })
	return replyWith(page, err)
}
