package api

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/server/guard"
)

// dropNoParameter refuses a query of which huma would use only a part.
func (s *server) dropNoParameter(ctx huma.Context, next func(huma.Context)) {
	query, err := url.ParseQuery(ctx.URL().RawQuery)
	if err != nil {
		_ = huma.WriteErr(s.api, ctx, http.StatusBadRequest, "percent-encode the query's values: "+err.Error())
		return
	}
	for _, parameter := range ctx.Operation().Parameters {
		values := query[parameter.Name]
		if parameter.In != "query" || len(values) < 2 {
			continue
		}
		refusal := ""
		if repeatable := parameter.Explode != nil && *parameter.Explode; !repeatable {
			refusal = "it takes one value, and is given more than once"
		} else if slices.Contains(values, "") {
			refusal = "one of its values is empty"
		}
		if refusal != "" {
			_ = huma.WriteErr(s.api, ctx, http.StatusUnprocessableEntity, "query."+parameter.Name+": "+refusal)
			return
		}
	}
	next(ctx)
}

// explainMisses answers for the routes that mux lacks. It would not say 405 itself,
// because the web UI's pattern, "/", takes every method.
func explainMisses(mux *http.ServeMux) http.Handler {
	isRouted := func(r http.Request, method string) bool {
		r.Method = method
		_, pattern := mux.Handler(&r)
		return pattern != "/"
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isRouted(*r, r.Method) {
			mux.ServeHTTP(w, r)
			return
		}
		methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
		allowed := strings.Join(slices.DeleteFunc(methods, func(method string) bool { return !isRouted(*r, method) }), ", ")
		switch {
		case allowed != "":
			w.Header().Set("Allow", allowed)
			guard.Refuse(w, http.StatusMethodNotAllowed, r.URL.Path+" takes "+allowed+", not "+r.Method)
		case strings.HasPrefix(r.URL.Path, "/v1/"):
			guard.Refuse(w, http.StatusNotFound, "there is no route "+r.Method+" "+r.URL.Path+"; /openapi.json lists them")
		default:
			mux.ServeHTTP(w, r)
		}
	})
}
