package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/internal/server/monitor"
	"github.com/nearset-search/nearset/storage"
)

var requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
	Name:    "nearset_request_seconds",
	Help:    "How long API requests took, by operation and status.",
	Buckets: prometheus.ExponentialBuckets(0.001, 3, 10),
}, []string{"operation", "status"})

func measured(ctx huma.Context, next func(huma.Context)) {
	began := time.Now()
	next(ctx)
	requestSeconds.WithLabelValues(ctx.Operation().OperationID, strconv.Itoa(ctx.Status())).Observe(time.Since(began).Seconds())
}

func (s *server) operatorRoutes(mux *http.ServeMux) {
	queues := prometheus.NewRegistry()
	queues.MustRegister(monitor.Collector(s.Queue), prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "nearset_workers", Help: "Live workers."},
		func() float64 {
			workers, _ := s.Client.Workers()
			return float64(workers)
		}))
	probeRoutes(mux, s.Queue, s.Resources.Store, prometheus.Gatherers{prometheus.DefaultGatherer, queues})

	mux.Handle("/monitor/", monitor.Handler(s.Queue))
}

// Probes returns what a worker serves: the metrics and the health checks, behind the guard.
func Probes(q *queue.Queue, store storage.Bucket, tokens guard.Tokens) http.Handler {
	mux := http.NewServeMux()
	probeRoutes(mux, q, store, prometheus.DefaultGatherer)
	return guard.Protect(mux, tokens, permissions{mux: mux}.admits)
}

func probeRoutes(mux *http.ServeMux, q *queue.Queue, store storage.Bucket, gatherer prometheus.Gatherer) {
	mux.Handle("GET /metrics", promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		part, err := "Redis", q.Ping(ctx)
		if err == nil {
			part, err = "the store", storage.Check(ctx, store)
		}
		if err != nil {
			// Anyone may ask, so the details go only to the log.
			slog.Warn("not ready", "error", err)
			guard.Refuse(w, http.StatusServiceUnavailable, part+" does not answer")
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
}
