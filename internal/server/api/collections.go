package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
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
	s.settingsRoutes()
	route(s, huma.Operation{
		OperationID: "get-collection", Method: http.MethodGet, Path: collectionPath, Tags: tags,
		Summary: "Show a collection and its index",
	}, s.getCollection)
	route(s, huma.Operation{
		OperationID: "delete-collection", Method: http.MethodDelete, Path: collectionPath, Tags: tags,
		Summary: "Delete a collection and its index, but nothing in its source",
	}, func(ctx context.Context, in *struct {
		Named
		Results bool `query:"results" doc:"Also delete its jobs that have ended, with their results."`
	}) (*struct{}, error) {
		err := s.Resources.Indexes.Of(in.Name).Destroy(ctx)
		if err == nil && in.Results {
			_, err = s.Client.DeleteJobs(ctx, tasks.JobFilter{Collection: in.Name}, 0)
		}
		return nil, err
	})
	route(s, huma.Operation{
		OperationID: "list-skipped", Method: http.MethodGet, Path: collectionPath + "/skipped", Tags: tags,
		Summary: "List the objects that are not usable images, with the reasons",
	}, s.listSkipped)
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
