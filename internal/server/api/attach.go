package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/feature/attach"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// OneImage is the path and key of an image's attributes.
type OneImage struct {
	Named
	Key string `query:"key" required:"true"`
}

func (s *server) attachRoutes() {
	const path = collectionPath + "/attributes"
	route(s, huma.Operation{
		OperationID: "get-attributes", Method: http.MethodGet, Path: path, Tags: []string{"collections"},
		Summary: "Show an image's attributes",
	}, func(ctx context.Context, in *OneImage) (*reply[attach.ImageAttributes], error) {
		return replyWith(attach.AttributesOf(ctx, s.Resources.Indexes.Of(in.Name), in.Key))
	})
	route(s, huma.Operation{
		OperationID: "patch-attributes", Method: http.MethodPatch, Path: path, Tags: []string{"collections"},
		Summary: "Set some of an image's attributes, at once; an empty value removes one",
	}, s.patchAttributes)
	enqueueRoute[tasks.AttributesResult](s, huma.Operation{
		OperationID: "attributes", Path: path, Summary: "Set the attributes of many images",
	}, attach.Check[tasks.AttributesRequest])
	enqueueRoute[tasks.ImportResult](s, huma.Operation{
		OperationID: "import", Path: collectionPath + "/import", Summary: "Give images your own vectors",
	}, func(ctx context.Context, indexes *index.Library, name string, request tasks.ImportRequest) error {
		return cmp.Or(measure.CheckImportedName(request.Method), attach.Check(ctx, indexes, name, request))
	})
	route(s, huma.Operation{
		OperationID: "import-file", Method: http.MethodPost, Path: collectionPath + "/vectors", Tags: []string{"collections"},
		Summary: "Give images your own vectors from a file, at once", MaxBodyBytes: maxFile, Metadata: map[string]any{fileBody: true},
		RequestBody: &huma.RequestBody{
			Required: true, Description: "A Parquet file with the columns key and vector; or a .npy file followed by its keys, one a line or as a JSON array.",
			Content: map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
		},
	}, s.importFile)
}

func (s *server) patchAttributes(ctx context.Context, in *struct {
	OneImage
	Body map[string]string
}) (*reply[attach.ImageAttributes], error) {
	target := attach.Target{Resources: s.Resources, Collection: in.Name}
	if _, err := target.SetAttributes(ctx, tasks.AttributesRequest{ByKey: map[string]map[string]string{in.Key: in.Body}}); err != nil {
		return nil, err
	}
	return replyWith(attach.AttributesOf(ctx, s.Resources.Indexes.Of(in.Name), in.Key))
}

func (s *server) importFile(ctx context.Context, in *struct {
	Named
	Method      string `query:"method" required:"true" doc:"The name to search the vectors by."`
	Replace     bool   `query:"replace" doc:"Drop all that were imported under this name before."`
	SkipUnknown bool   `query:"skip_unknown" doc:"Pass over the keys that are no images of the collection."`
}) (*reply[tasks.ImportResult], error) {
	target := attach.Target{Resources: s.Resources, Collection: in.Name, Waiting: func() {}}
	options := tasks.ImportOptions{Method: in.Method, Replace: in.Replace, SkipUnknown: in.SkipUnknown}
	return replyWith(target.ImportUpload(ctx, options, bodyFile(ctx)))
}
