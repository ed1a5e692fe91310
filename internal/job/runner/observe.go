package runner

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/hibiken/asynq"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var taskSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
	Name:    "nearset_task_seconds",
	Help:    "How long this worker's tasks took, by type and outcome.",
	Buckets: prometheus.ExponentialBuckets(0.004, 4, 10),
}, []string{"type", "outcome"})

func measured(next asynq.Handler) asynq.Handler {
	return asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
		began := time.Now()
		outcome := "done"
		err := next.ProcessTask(ctx, task)
		if err != nil {
			outcome = "failed"
		}
		taskSeconds.WithLabelValues(task.Type(), outcome).Observe(time.Since(began).Seconds())
		return err
	})
}

// asynqLog passes asynq's messages to slog. Its warnings are about single tasks,
// whose handlers have already spoken.
type asynqLog struct{}

func (asynqLog) Debug(args ...any) { slog.Debug(fmt.Sprint(args...)) }
func (asynqLog) Info(args ...any)  { slog.Debug(fmt.Sprint(args...)) }
func (asynqLog) Warn(args ...any)  { slog.Debug(fmt.Sprint(args...)) }
func (asynqLog) Error(args ...any) { slog.Error(fmt.Sprint(args...)) }

func (l asynqLog) Fatal(args ...any) {
	l.Error(args...)
	os.Exit(1)
}
