package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/tasks"
)

func (s *server) duplicatesRoutes() {
	tags := []string{"duplicates"}
	enqueueRoute[tasks.DuplicatesResult](s, huma.Operation{
		OperationID: "duplicates", Path: collectionPath + "/duplicates", Summary: "Enqueue a search for copies of the same picture",
	}, duplicates.Check)
	route(s, huma.Operation{
		OperationID: "get-duplicates", Method: http.MethodGet, Path: collectionPath + "/duplicates", Tags: tags,
		Summary: "Name the newest search for copies, and say whether its result still holds",
	}, s.getDuplicates)
	route(s, huma.Operation{
		OperationID: "differences", Method: http.MethodGet, Path: collectionPath + "/differences", Tags: tags,
		Summary: "Show how one indexed image lies in another, and where they differ",
	}, func(ctx context.Context, in *struct {
		OneImage
		Other           string `query:"other" required:"true" doc:"The other image's key."`
		OtherCollection string `query:"other_collection" doc:"By default, the same one."`
	}) (*reply[duplicates.Differences], error) {
		image := tasks.DecisionImage{Collection: in.Name, Key: in.Key}
		other := tasks.DecisionImage{Collection: cmp.Or(in.OtherCollection, in.Name), Key: in.Other}
		return replyWith(duplicates.Differ(ctx, s.Resources, image, other))
	})
	route(s, huma.Operation{
		OperationID: "decide", Method: http.MethodPost, Path: collectionPath + "/decisions", Tags: tags, MaxBodyBytes: maxRequest,
		Summary: "Record that images are different, are all to be kept, have another keeper, or were reviewed",
	}, func(ctx context.Context, in *struct {
		Named
		Body tasks.Decision
	}) (*struct{}, error) {
		return nil, s.Client.Decide(ctx, in.Name, in.Body)
	})
}

// DuplicatesStatus says whether a stored search for duplicates still holds.
type DuplicatesStatus struct {
	Job     string   `json:"job"`
	Stale   bool     `json:"stale"`
	Changes []string `json:"changes" doc:"Why it is stale, in words."`

	Reviews []duplicates.GroupReview `json:"reviews" doc:"What has been decided about its groups by now."`
}

func (s *server) getDuplicates(ctx context.Context, in *struct {
	Named
	Job string `query:"job" doc:"Ask about this search, and not the newest."`
}) (*reply[DuplicatesStatus], error) {
	id := in.Job
	if id == "" {
		newest, err := s.Client.NewestDuplicates(ctx, in.Name)
		if err != nil {
			return nil, err
		}
		id = newest.Job
	}
	job, err := s.Client.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	if job.Collection != in.Name || job.State != tasks.Succeeded {
		return nil, problem.Conflict("job %s is not a finished search of collection %s", id, in.Name)
	}
	result, err := tasks.Await[tasks.DuplicatesResult](ctx, s.Client, id)
	if err != nil {
		return nil, err
	}
	changes, err := s.Client.Outdated(ctx, in.Name, result)
	if err != nil {
		return nil, err
	}
	status := DuplicatesStatus{Job: id, Stale: len(changes) > 0, Changes: append([]string{}, changes...)}
	status.Reviews, err = duplicates.Reviews(ctx, s.Resources.Indexes, in.Name, result)
	return replyWith(status, err)
}
