// Package browse lists a collection's images and folders, a page at a time.
package browse

import (
	"context"

	"github.com/nearset-search/nearset/internal/store/index"
)

// Request asks for one page of the images that pass its Prefix, Contains and Where.
type Request struct {
	Prefix   string
	Contains string
	Where    []string

	// The page starts Offset images past the key After.
	After         string
	Offset, Limit int

	FoldersAfter string
}

// ImagePage is one page of a collection's images, in key order.
type ImagePage struct {
	Images []Image `json:"images"`
	Total  int     `json:"total" doc:"How many images pass."`
	Offset int     `json:"offset" doc:"How many of them come before this page."`

	Previous string `json:"previous,omitempty" doc:"What to give as after for the page before, unless that is the first."`
	Next     string `json:"next,omitempty" doc:"If there is more, what to give as after."`

	Folders     []Folder `json:"folders,omitempty" doc:"On the first page, up to 100 that lie directly below the prefix. A filtered list has none."`
	NextFolders string   `json:"next_folders,omitempty" doc:"If there are more folders, what to give as folders_after."`
}

// Image is an indexed image.
type Image struct {
	Key    string `json:"key"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Bytes  int64  `json:"bytes"`
}

// Images returns the page that a request asks for.
func Images(ctx context.Context, snapshot *index.Snapshot, request Request) (ImagePage, error) {
	chosen, err := selectRows(ctx, snapshot, request)
	if err != nil {
		return ImagePage{}, err
	}
	start, err := snapshot.RowsBefore(ctx, request.After+"\x00")
	if err != nil {
		return ImagePage{}, err
	}
	page := ImagePage{Images: []Image{}, Total: chosen.countBefore(chosen.to)}
	page.Offset = min(chosen.countBefore(start)+min(request.Offset, page.Total), page.Total)

	entries, err := snapshot.EntriesAt(ctx, chosen.rows(page.Offset, request.Limit))
	if err != nil {
		return page, err
	}
	for _, entry := range entries {
		page.Images = append(page.Images, Image{entry.Key, entry.Width, entry.Height, entry.Size})
	}
	if page.Offset+len(entries) < page.Total {
		page.Next = entries[len(entries)-1].Key
	}
	if before := page.Offset - request.Limit - 1; before >= 0 {
		entry, err := snapshot.EntryAt(ctx, chosen.rows(before, 1)[0])
		if err != nil {
			return page, err
		}
		page.Previous = entry.Key
	}
	if page.Offset == 0 && chosen.passing == nil {
		page.Folders, page.NextFolders, err = pageOfFolders(ctx, snapshot, request, chosen)
	}
	return page, err
}
