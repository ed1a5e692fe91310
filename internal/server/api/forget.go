package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/tasks"
)

// ForgetRequest names images to erase.
type ForgetRequest struct {
	Keys []string `json:"keys" minItems:"1"`
}

func (s *server) forgetRoute() {
	route(s, huma.Operation{
		OperationID: "forget", Method: http.MethodPost, Path: collectionPath + "/forget", Tags: []string{"collections"}, MaxBodyBytes: maxRequest,
		Summary: "Erase images' data and names from the store, and keep their content from being indexed again",
	}, func(ctx context.Context, in *struct {
		Named
		Body ForgetRequest
	}) (*reply[tasks.ForgetResult], error) {
		return replyWith(s.Client.Forget(ctx, in.Name, in.Body.Keys...))
	})
}
