package attach

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const (
	// heldFile is the result file in which a job keeps its vectors for a later import.
	heldFile = "held.gob"

	// heldKeysFile has their keys as text, which is where forget looks for them.
	heldKeysFile = "held-keys.json"
)

// requestVectors is the vectors of one request.
type requestVectors struct {
	Collection string
	Keys       []string
	Vectors    []tasks.Vector
}

func (r requestVectors) each(visit func(key string, vector []float32) error) error {
	for i, key := range r.Keys {
		if err := visit(key, r.Vectors[i]); err != nil {
			return err
		}
	}
	return nil
}

// runImport holds a request's vectors, or imports them together with those held before.
func (t Target) runImport(ctx context.Context, run *runner.Run, request tasks.ImportRequest) (tasks.ImportResult, error) {
	own := requestVectors{Collection: t.Collection, Keys: request.Keys, Vectors: request.Vectors}
	if request.Hold {
		result := tasks.ImportResult{Dimensions: len(own.Vectors[0]), UnknownKeys: []string{}}
		err := intermediate.Publish(ctx, t.Store, run.ResultKey(heldKeysFile), func(file *bufio.Writer) error {
			return json.NewEncoder(file).Encode(own.Keys)
		})
		if err != nil {
			return result, err
		}
		return result, intermediate.Publish(ctx, t.Store, run.ResultKey(heldFile), func(file *bufio.Writer) error {
			return gob.NewEncoder(file).Encode(own)
		})
	}
	return t.Import(ctx, request.ImportOptions, func(visit func(key string, vector []float32) error) error {
		for _, jobID := range request.Held {
			held, err := t.readHeld(ctx, jobID)
			if err != nil {
				return err
			}
			if err := held.each(visit); err != nil {
				return err
			}
		}
		return own.each(visit)
	})
}

func (t Target) readHeld(ctx context.Context, jobID string) (held requestVectors, _ error) {
	notHeld := problem.NotFound("nothing was changed, since job %q holds no vectors for collection %s", jobID, t.Collection)
	if !layout.IsJobID(jobID) {
		return held, notHeld
	}
	file, _, err := document.OpenFile(ctx, t.Store, layout.ResultKey(jobID, heldFile))
	if errors.Is(err, storage.ErrNotFound) {
		return held, notHeld
	}
	if err != nil {
		return held, err
	}
	defer file.Close()
	if err := gob.NewDecoder(file).Decode(&held); err != nil {
		return held, fmt.Errorf("the vectors that job %s holds: %w", jobID, err)
	}
	if held.Collection != t.Collection {
		return held, notHeld
	}
	return held, nil
}
