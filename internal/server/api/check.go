package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/check"
	"github.com/nearset-search/nearset/tasks"
)

func (s *server) checkRoutes() {
	imageOrRequest := &huma.RequestBody{Required: true, Description: "An image file, or a request in JSON.", Content: map[string]*huma.MediaType{
		"application/json": {Schema: s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[tasks.CheckRequest](), true, "")},
	}}
	route(s, huma.Operation{
		OperationID: "check", Method: http.MethodPost, Path: collectionPath + "/check", Tags: []string{"duplicates"},
		Summary: "Say whether the collection has a picture already, at once", MaxBodyBytes: maxUpload, RequestBody: imageOrRequest, SkipValidateBody: true,
	}, func(ctx context.Context, in *struct {
		Named
		Where   []string `query:"where,explode" doc:"A condition on an attribute, such as seller!=ann; may be repeated, and adds to the body's."`
		RawBody []byte
	}) (*reply[tasks.CheckResult], error) {
		var request tasks.CheckRequest
		file, err := fileOrJSON(in.RawBody, "check", &request)
		if err != nil {
			return nil, err
		}
		if file != nil {
			request.Image = file
		}
		request.Where = append(request.Where, in.Where...)
		return replyWith(check.Check(ctx, s.Resources, in.Name, request))
	})
	enqueueRoute[tasks.CheckResult](s, huma.Operation{
		OperationID: "checks", Path: collectionPath + "/checks", Summary: "Enqueue a check, whose answer is written to the store",
	}, check.Admit)
}
