package api

import (
	"errors"
	"testing"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/tasks"
)

func TestCallersNameOnlyAllowedModels(t *testing.T) {
	s := &server{Config: Config{Models: []string{"ours/encoder"}}}
	for model, allowed := range map[string]bool{
		"ours/encoder": true, "facebook/dinov2-small": true,
		"theirs/encoder": false, "ours/encoder@other": false, "/srv/models": false,
	} {
		for _, name := range []string{"model", "onnx.model"} {
			err := s.allowSettings(tasks.IndexRequest{Params: tasks.Params{name: model}})
			if (allowed && err != nil) || (!allowed && !errors.Is(err, problem.ErrForbidden)) {
				t.Errorf("%s=%s: %v", name, model, err)
			}
		}
	}
}
