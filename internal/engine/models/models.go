// Package models brings pretrained models from Hugging Face's hub or a folder into the
// store, from where every worker reads the same weights.
package models

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// The keys of the store. Collections share these objects, and none is ever collected.
const (
	weightsPrefix = "models/weights/"
	recordPrefix  = "models/names/"
)

// Host implements method.Host with a store and its process's cache.
type Host struct{ Library *index.Library }

// Save implements method.Host.
func (h Host) Save(ctx context.Context, data []byte) (method.File, error) {
	file := method.File{SHA256: document.Sum(data), Size: int64(len(data))}
	return file, storage.WriteAll(ctx, h.Library.Store(), weightsPrefix+file.SHA256, data)
}

// Read implements method.Host.
func (h Host) Read(ctx context.Context, file method.File) ([]byte, error) {
	key := weightsPrefix + file.SHA256
	data, _, err := storage.ReadAll(ctx, h.Library.Store(), key, file.Size)
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrTooLarge) || (err == nil && document.Sum(data) != file.SHA256) {
		return nil, problem.Conflict("the weights %s are missing from the store, or damaged; `nearset index --full` fetches them again", key)
	}
	return data, err
}

// Keep implements method.Host.
func (h Host) Keep(ctx context.Context, key string, bytes int64, build func() (any, error)) (any, error) {
	if err := checkRoom("the model", bytes, h.Library.CacheCapacity()); err != nil {
		return nil, err
	}
	return index.Cached(ctx, h.Library.Of(""), "weights "+key, bytes, func() (any, error) {
		// This frees the files that build has read, and any network that has left the cache.
		defer debug.FreeOSMemory()
		return build()
	})
}

func checkRoom(what string, bytes, capacity int64) error {
	const cacheShare = 4
	if bytes <= capacity {
		return nil
	}
	return problem.Conflict("%s takes %s; give nearset at least %s with --memory", what, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(cacheShare*bytes+bytes/8)))
}

// record is what the store remembers of a model from the hub.
type record struct {
	Model json.RawMessage `json:"model"`
}

// Fetch returns the model of a pretrained method. One from the hub is downloaded once
// for each store; a folder is read every time, since its files may change.
func (h Host) Fetch(ctx context.Context, definition method.Definition, params method.Params, progress Progress) ([]byte, error) {
	key := recordPrefix + definition.Name + "-" + document.Sum([]byte(definition.Recipe(params)))[:16] + ".json"
	isFolder := filepath.IsAbs(params[method.ModelParam])
	if !isFolder {
		known, err := document.Read[record](ctx, h.Library.Store(), key)
		if err == nil && h.hasWhole(ctx, definition.Pretrained.Files(known.Model)) {
			return known.Model, nil
		}
	}
	files := &downloader{capacity: h.Library.CacheCapacity(), progress: progress, repositories: map[string]*repository{}}
	model, err := definition.Pretrained.Fetch(ctx, params, files, h)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", definition.Name, err)
	}
	if isFolder {
		return model, nil
	}
	return model, document.Write(ctx, h.Library.Store(), key, record{Model: model})
}

func (h Host) hasWhole(ctx context.Context, files []method.File) bool {
	for _, file := range files {
		if _, err := h.Read(ctx, file); err != nil {
			return false
		}
	}
	return len(files) > 0
}
