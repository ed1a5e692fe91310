package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/browse"
	"github.com/nearset-search/nearset/internal/server/thumbnail"
	"github.com/nearset-search/nearset/internal/server/web"
	"github.com/nearset-search/nearset/internal/store/index"
)

func (s *server) imageRoutes(mux *http.ServeMux) {
	tags := []string{"images"}
	route(s, huma.Operation{
		OperationID: "list-images", Method: http.MethodGet, Path: collectionPath + "/images", Tags: tags,
		Summary: "List the indexed images in key order, and their folders",
	}, s.listImages)

	thumbnails := thumbnail.NewMaker(s.Resources)
	route(s, huma.Operation{
		OperationID: "get-thumbnail", Method: http.MethodGet, Path: collectionPath + "/thumbnail", Tags: tags,
		Summary: "Get a reduced JPEG of an indexed image",
	}, func(ctx context.Context, in *thumbnailRequest) (*thumbnailReply, error) {
		return index.Read(ctx, s.Resources.Indexes.Of(in.Name), func(snapshot *index.Snapshot) (*thumbnailReply, error) {
			return in.answer(ctx, thumbnails, snapshot)
		})
	})

	route(s, huma.Operation{
		OperationID: "preview", Method: http.MethodPost, Path: "/v1/preview", Tags: tags, MaxBodyBytes: maxUpload, SkipValidateBody: true,
		Summary: "Get a reduced JPEG of an image file, which is not stored",
	}, func(ctx context.Context, in *struct{ RawBody []byte }) (*previewReply, error) {
		file, err := thumbnails.Preview(ctx, in.RawBody)
		return &previewReply{ContentType: "image/jpeg", Body: file}, err
	})

	mux.Handle("/", web.Handler())
}

func (s *server) listImages(ctx context.Context, in *struct {
	Named
	Paging
	Offset       int      `query:"offset" minimum:"0" doc:"How many images to pass over."`
	Prefix       string   `query:"prefix" doc:"List only the keys that start with this."`
	Contains     string   `query:"contains" doc:"List only the keys that hold this text, in any case."`
	Where        []string `query:"where,explode" doc:"A condition on an attribute, such as seller=ann; may be repeated."`
	FoldersAfter string   `query:"folders_after" doc:"The previous page's next_folders."`
}) (*reply[browse.ImagePage], error) {
	request := browse.Request{
		Prefix: in.Prefix, Contains: in.Contains, Where: in.Where,
		After: in.After, Offset: in.Offset, Limit: in.Limit, FoldersAfter: in.FoldersAfter,
	}
	return replyWith(index.Read(ctx, s.Resources.Indexes.Of(in.Name), func(snapshot *index.Snapshot) (browse.ImagePage, error) {
		return browse.Images(ctx, snapshot, request)
	}))
}

type previewReply struct {
	ContentType string `header:"Content-Type"`
	Body        []byte `contentType:"image/jpeg"`
}

type thumbnailRequest struct {
	Named
	Key         string `query:"key" required:"true"`
	Side        int    `query:"side" default:"400" enum:"400,1200,8192" doc:"The most pixels on the longer side."`
	IfNoneMatch string `header:"If-None-Match"`
}

type thumbnailReply struct {
	Status       int
	ContentType  string `header:"Content-Type"`
	CacheControl string `header:"Cache-Control"`
	ETag         string `header:"ETag"`
	Body         []byte `contentType:"image/jpeg"`
}

func (in *thumbnailRequest) answer(ctx context.Context, maker *thumbnail.Maker, snapshot *index.Snapshot) (*thumbnailReply, error) {
	_, entry, err := snapshot.FindEntry(ctx, in.Key)
	if err != nil {
		return nil, err
	}
	out := &thumbnailReply{
		Status: http.StatusNotModified, CacheControl: "private, no-cache",
		ETag: `"` + thumbnail.Tag(entry, in.Side) + `"`,
	}
	if !strings.Contains(in.IfNoneMatch, out.ETag) {
		out.Status, out.ContentType = http.StatusOK, "image/jpeg"
		out.Body, err = maker.JPEG(ctx, snapshot, entry, in.Side)
	}
	return out, err
}
