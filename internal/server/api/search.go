package api

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Searching is a query. The URL's parameters add to a JSON body's, and may not contradict them.
type Searching struct {
	Named
	Method     string   `query:"method"`
	K          int      `query:"k" minimum:"1" maximum:"10000" doc:"How many matches; 20 by default."`
	Offset     int      `query:"offset" minimum:"0" doc:"How many of the best matches to pass over."`
	Where      []string `query:"where,explode" doc:"A condition on an attribute, such as seller=ann or price<50; may be repeated, and adds to the body's."`
	Prefix     string   `query:"prefix" doc:"Search only the keys that start with this."`
	MinScore   float32  `query:"min_score" minimum:"0" maximum:"1"`
	Region     string   `query:"region" doc:"x,y,width,height in fractions of the image."`
	Params     []string `query:"param,explode" doc:"name=value; may be repeated."`
	Exhaustive bool     `query:"exhaustive"`
}

func (s *server) searchRoutes() {
	imageOrQuery := func() *huma.RequestBody {
		return &huma.RequestBody{Required: true, Description: "An image file, a vector in a .npy file, or a query in JSON.", Content: map[string]*huma.MediaType{
			"application/json": {Schema: s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[tasks.Query](), true, "")},
		}}
	}
	route(s, huma.Operation{
		OperationID: "search", Method: http.MethodPost, Path: collectionPath + "/search", Tags: []string{"search"},
		Summary: "Find the images most like an upload or a key, at once", MaxBodyBytes: maxUpload, RequestBody: imageOrQuery(), SkipValidateBody: true,
	}, func(ctx context.Context, in *struct {
		Searching
		RawBody []byte
	}) (*reply[tasks.Answer], error) {
		query, err := in.query(in.RawBody)
		if err != nil {
			return nil, err
		}
		return replyWith(s.search(ctx, in.Name, query))
	})
	route(s, huma.Operation{
		OperationID: "explain", Method: http.MethodPost, Path: collectionPath + "/explain", Tags: []string{"search"},
		Summary: "Show why a search gets one of its matches", MaxBodyBytes: maxUpload, RequestBody: imageOrQuery(), SkipValidateBody: true,
	}, func(ctx context.Context, in *struct {
		Searching
		Match   string `query:"match" required:"true" doc:"The key of the match."`
		RawBody []byte
	}) (*reply[search.ExplainedMatch], error) {
		query, err := in.query(in.RawBody)
		if err != nil {
			return nil, err
		}
		return replyWith(search.Explain(ctx, s.Resources, in.Name, query, in.Match))
	})
	enqueueRoute[tasks.QueryResult](s, huma.Operation{
		OperationID: "queries", Path: collectionPath + "/queries", Summary: "Enqueue one or many queries, whose answers are written to the store",
	}, checkQueries)
}

func checkQueries(ctx context.Context, indexes *index.Library, name string, request tasks.QueryRequest) error {
	for _, query := range request.Queries {
		if err := cmp.Or(measure.CheckMethod(ctx, indexes.Of(name), query.Method), attribute.Check(query.Where)); err != nil {
			return err
		}
	}
	_, err := collection.Load(ctx, indexes.Store(), name)
	return err
}

// search hands an exhaustive query to the workers, unless it turns out to need no shortlist.
func (s *server) search(ctx context.Context, name string, query tasks.Query) (tasks.Answer, error) {
	quick := query
	quick.Exhaustive = false
	answer, err := search.Search(ctx, s.Resources, name, quick)
	if query.Exhaustive && answer.Shortlist == nil && answer.Approximate != nil {
		return search.Search(ctx, s.Resources, name, query) // a scan of vectors needs no workers
	}
	if err != nil || !query.Exhaustive || answer.Shortlist == nil {
		return answer, err
	}
	if err := mayStartJobs(ctx); err != nil {
		return tasks.Answer{}, err
	}
	if workers, err := s.Client.Workers(); err == nil && workers == 0 {
		return tasks.Answer{}, problem.Conflict("an exhaustive search needs a worker, and none is alive; start `nearset worker`")
	}
	return s.Client.Search(ctx, name, query)
}

// fileOrJSON returns a body that is a file, or else decodes it into a request. It goes by
// the body and not by its type, which curl seldom gets right. No image starts with a brace.
func fileOrJSON[Request any](body []byte, what string, request *Request) (file []byte, _ error) {
	if bytes.HasPrefix(body, []byte("--")) {
		return nil, problem.Invalid("the body is a form; send the image itself, as curl --data-binary @FILE does")
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return body, nil
	}
	if err := decodeJSON(body, request, json.RejectUnknownMembers(true)); err != nil {
		return nil, problem.Invalid("the body is not a %s: %w", what, err)
	}
	return nil, nil
}

func (in Searching) query(body []byte) (query tasks.Query, _ error) {
	file, err := fileOrJSON(body, "query", &query)
	if err != nil {
		return query, err
	}
	if npy.IsArray(file) {
		if query.Vector, err = npy.Vector(file); err != nil {
			return query, problem.Invalid("the body: %w", err)
		}
	} else if file != nil {
		query.Image = file
	}
	err = in.addTo(&query)
	return query, err
}

func (in Searching) addTo(query *tasks.Query) error {
	query.Where = append(query.Where, in.Where...)
	query.Exhaustive = query.Exhaustive || in.Exhaustive
	return cmp.Or(
		setOnce("method", &query.Method, in.Method),
		setOnce("k", &query.K, in.K),
		setOnce("prefix", &query.Prefix, in.Prefix),
		setOnce("min_score", &query.MinScore, in.MinScore),
		setOnce("offset", &query.Offset, in.Offset),
		in.addParamsTo(query),
		in.addRegionTo(query),
	)
}

func (in Searching) addParamsTo(query *tasks.Query) error {
	if len(in.Params) == 0 {
		return nil
	}
	params, err := tasks.ParseParams(in.Params)
	if err != nil {
		return err
	}
	for name, value := range query.Params {
		if err := setOnce(name, &value, params[name]); err != nil {
			return err
		}
		params[name] = value
	}
	query.Params = params
	return nil
}

func (in Searching) addRegionTo(query *tasks.Query) error {
	if in.Region == "" {
		return nil
	}
	region, err := tasks.ParseRegion(in.Region)
	if err != nil {
		return err
	}
	query.Region = cmp.Or(query.Region, region)
	return setOnce("region", query.Region, *region)
}

// setOnce gives a member of the body the URL's value, unless it has another.
func setOnce[T comparable](name string, inBody *T, inURL T) error {
	var absent T
	if inURL != absent && *inBody != absent && inURL != *inBody {
		return problem.Invalid("the URL and the body give %s different values", name)
	}
	*inBody = cmp.Or(*inBody, inURL)
	return nil
}
