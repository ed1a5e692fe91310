package api

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/feature/refresh"
)

// Noticed counts the objects that a notification named.
type Noticed struct {
	Objects int `json:"objects"`
}

func (s *server) eventRoutes() {
	refresher := refresh.Refresher{Resources: s.Resources, Queue: s.Queue, Client: s.Client}
	route(s, huma.Operation{
		OperationID: "events", Method: http.MethodPost, Path: "/v1/events", Tags: []string{"collections"}, MaxBodyBytes: maxRequest,
		Summary: "Take a bucket notification from AWS or MinIO, and reindex the objects that it names", SkipValidateBody: true,
	}, func(ctx context.Context, in *struct{ RawBody []byte }) (*reply[Noticed], error) {
		notification, err := refresh.ParseNotification(in.RawBody)
		if err != nil {
			return nil, err
		}
		if notification.Confirm != "" {
			// The server fetches no address that a caller gives it.
			slog.Warn("to start the SNS subscription, check this address and visit it", "address", notification.Confirm)
		}
		return replyWith(Noticed{len(notification.Objects)}, refresher.Notice(ctx, notification))
	})
}
