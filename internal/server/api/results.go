package api

import (
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/tasks"
)

// describeResult adds a kind of job's result to the OpenAPI document, and returns
// the extension by which the route that starts the job names it.
func describeResult[Result tasks.Result](s *server) map[string]any {
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Result](), true, "")
	s.results.AnyOf = append(s.results.AnyOf, schema)
	return map[string]any{"x-result": schema}
}

// resultResponses describes the route that serves every kind's result.
func (s *server) resultResponses() map[string]*huma.Response {
	return map[string]*huma.Response{strconv.Itoa(http.StatusOK): {
		Description: "The result, whose schema is the x-result of the route that started the job; or a file that it names.",
		Content: map[string]*huma.MediaType{
			"application/json":         {Schema: &s.results},
			"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		},
	}}
}
