package api

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// Limits on a request's body. A route that sets none takes 1 MiB.
const (
	maxUpload  = picture.MaxBytes
	maxRequest = 64 << 20
	uploadTime = 2 * time.Minute
)

// admission refuses a body that is announced as too large before reading it, and
// makes large bodies take turns, so that they fit in memory.
func (s *server) admission() func(huma.Context, func(huma.Context)) {
	const small, unannounced = 1 << 20, 16 << 20
	room := semaphore.NewWeighted(maxUpload)
	return func(ctx huma.Context, next func(huma.Context)) {
		limit := ctx.Operation().MaxBodyBytes
		length, err := strconv.ParseInt(ctx.Header("Content-Length"), 10, 64)
		if err != nil {
			length = min(limit, unannounced)
		}
		if limit > 0 && length > limit {
			_ = huma.WriteErr(s.api, ctx, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over this route's limit of %s", humanize.IBytes(uint64(limit))))
			return
		}
		if limit > 0 && length > small {
			if room.Acquire(ctx.Context(), length) != nil {
				return
			}
			defer room.Release(length)
		}
		next(ctx)
	}
}
