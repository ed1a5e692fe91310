package monitor

import (
	"github.com/hibiken/asynq/x/metrics"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/nearset-search/nearset/internal/job/queue"
)

// Collector gives Prometheus the dashboard's figures for each queue.
func Collector(q *queue.Queue) prometheus.Collector {
	return metrics.NewQueueMetricsCollector(queue.ClientsOf(q).Inspector)
}
