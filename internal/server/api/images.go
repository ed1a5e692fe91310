package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/server/thumbnail"
	"github.com/nearset-search/nearset/internal/server/web"
	"github.com/nearset-search/nearset/internal/store/index"
)

const maxFolders = 100

func (s *server) imageRoutes(mux *http.ServeMux) {
	tags := []string{"images"}
	route(s, huma.Operation{
		OperationID: "list-images", Method: http.MethodGet, Path: collectionPath + "/images", Tags: tags,
		Summary: "List the indexed images in key order, and their folders",
	}, func(ctx context.Context, in *struct {
		Named
		Paging
		Prefix string `query:"prefix" doc:"List only the keys that start with this."`
	}) (*reply[ImagePage], error) {
		return replyWith(index.Read(ctx, s.Resources.Indexes.Of(in.Name), func(snapshot *index.Snapshot) (ImagePage, error) {
			return pageOfImages(ctx, snapshot, in.Prefix, in.Paging)
		}))
	})

	thumbnails := thumbnail.NewMaker(s.Resources)
	route(s, huma.Operation{
		OperationID: "get-thumbnail", Method: http.MethodGet, Path: collectionPath + "/thumbnail", Tags: tags,
		Summary: "Get a reduced JPEG of an indexed image",
	}, func(ctx context.Context, in *thumbnailRequest) (*thumbnailReply, error) {
		return index.Read(ctx, s.Resources.Indexes.Of(in.Name), func(snapshot *index.Snapshot) (*thumbnailReply, error) {
			return in.answer(ctx, thumbnails, snapshot)
		})
	})

	mux.Handle("/", web.Handler())
}

// ImagePage is one page of the images whose keys have some prefix.
type ImagePage struct {
	Images  []Image  `json:"images"`
	Folders []Folder `json:"folders,omitempty" doc:"On the first page, up to 100 that lie directly below the prefix."`
	Total   int      `json:"total" doc:"How many images have the prefix."`
	Offset  int      `json:"offset" doc:"How many of them come before this page."`

	Previous string `json:"previous,omitempty" doc:"What to give as after for the page before, unless that is the first."`
	Page
}

// Image is an indexed image.
type Image struct {
	Key    string `json:"key"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Bytes  int64  `json:"bytes"`
}

// Folder is the images whose keys agree up to a slash.
type Folder struct {
	Prefix string `json:"prefix"`
	Images int    `json:"images"`
	First  string `json:"first" doc:"The key of its first image."`
}

func pageOfImages(ctx context.Context, snapshot *index.Snapshot, prefix string, paging Paging) (page ImagePage, err error) {
	from, to, err := snapshot.RowsWithPrefix(ctx, prefix)
	if err != nil {
		return page, err
	}
	first, err := snapshot.RowsBefore(ctx, paging.After+"\x00")
	if err != nil {
		return page, err
	}
	first = min(max(from, first), to)
	page = ImagePage{Total: to - from, Offset: first - from}
	if first == from {
		if page.Folders, err = foldersBelow(ctx, snapshot, prefix, from, to); err != nil {
			return page, err
		}
	}
	if before := first - paging.Limit - 1; before >= from {
		entry, err := snapshot.EntryAt(ctx, before)
		if err != nil {
			return page, err
		}
		page.Previous = entry.Key
	}
	for entry, err := range snapshot.Entries(ctx, first, min(to, first+paging.Limit+1)) {
		if err != nil {
			return page, err
		}
		page.Images = append(page.Images, Image{entry.Key, entry.Width, entry.Height, entry.Size})
	}
	page.Images, page.Page = cut(page.Images, paging, func(image Image) string { return image.Key })
	return page, nil
}

// foldersBelow returns the first folders among the rows from ≤ row < to, whose keys start with prefix.
func foldersBelow(ctx context.Context, snapshot *index.Snapshot, prefix string, from, to int) (folders []Folder, err error) {
	for len(folders) < maxFolders {
		row, key, err := firstInSubfolder(ctx, snapshot, prefix, from, to)
		if err != nil || row == to {
			return folders, err
		}
		folder := key[:len(prefix)+strings.IndexByte(key[len(prefix):], '/')+1]
		if _, from, err = snapshot.RowsWithPrefix(ctx, folder); err != nil {
			return nil, err
		}
		folders = append(folders, Folder{Prefix: folder, Images: from - row, First: key})
	}
	return folders, nil
}

// firstInSubfolder finds the first of some rows whose key has a slash after prefix. With none, it returns to.
func firstInSubfolder(ctx context.Context, snapshot *index.Snapshot, prefix string, from, to int) (row int, key string, err error) {
	// Batches start small, because the next folder mostly begins where the last one ended.
	for batch := 1; from < to; batch = min(2*batch, 1<<16) {
		keys, err := snapshot.Keys(ctx, from, min(to, from+batch))
		if err != nil {
			return 0, "", err
		}
		if at := slices.IndexFunc(keys, func(key string) bool { return strings.Contains(key[len(prefix):], "/") }); at >= 0 {
			return from + at, keys[at], nil
		}
		from += len(keys)
	}
	return to, "", nil
}

type thumbnailRequest struct {
	Named
	Key         string `query:"key" required:"true"`
	Side        int    `query:"side" default:"400" enum:"400,1200" doc:"The most pixels on the longer side."`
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
	row, err := snapshot.Find(ctx, in.Key)
	if err != nil {
		return nil, err
	}
	entry, err := snapshot.EntryAt(ctx, row)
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
