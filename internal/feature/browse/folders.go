package browse

import (
	"context"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/store/index"
)

const foldersOnAPage = 100

// Folder is the images whose keys agree up to a slash.
type Folder struct {
	Prefix string `json:"prefix"`
	Images int    `json:"images"`
	First  string `json:"first" doc:"The key of its first image."`
}

// pageOfFolders lists the folders directly below the request's prefix, whose rows are chosen.
func pageOfFolders(ctx context.Context, snapshot *index.Snapshot, request Request, chosen selection) (folders []Folder, next string, _ error) {
	prefix, from := request.Prefix, chosen.from
	if request.FoldersAfter != "" {
		_, end, err := snapshot.RowsWithPrefix(ctx, request.FoldersAfter)
		if err != nil {
			return nil, "", err
		}
		from = max(from, end)
	}
	for {
		row, key, err := firstInSubfolder(ctx, snapshot, prefix, from, chosen.to)
		if err != nil || row == chosen.to {
			return folders, "", err
		}
		if len(folders) == foldersOnAPage {
			return folders, folders[len(folders)-1].Prefix, nil
		}
		folder := key[:len(prefix)+strings.IndexByte(key[len(prefix):], '/')+1]
		if _, from, err = snapshot.RowsWithPrefix(ctx, folder); err != nil {
			return nil, "", err
		}
		folders = append(folders, Folder{Prefix: folder, Images: from - row, First: key})
	}
}

// firstInSubfolder finds the first of some rows whose key has a slash after prefix. With none, it returns to.
func firstInSubfolder(ctx context.Context, snapshot *index.Snapshot, prefix string, from, to int) (row int, key string, err error) {
	// Batches start small, because the next folder mostly begins where the last one ended.
	for batch := 1; from < to; batch = min(2*batch, keyBatch) {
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
