package storage

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// WithPatience shortens how long a server may stay silent at first.
func WithPatience(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, stallTimeoutKey{}, d)
}

type inProcess http.HandlerFunc

func (handle inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	handle(answer, request)
	return answer.Result(), nil
}

// AnswerInProcess has a handler answer all S3 requests, with no network, for the rest of a test.
func AnswerInProcess(t *testing.T, handler http.HandlerFunc) {
	network := connections
	t.Cleanup(func() { connections = network })
	connections = inProcess(handler)
}
