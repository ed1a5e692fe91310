package refresh_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/tasks"
)

func TestARemovedImageIsErasedBesideTheWorkersOtherChores(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 12)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	harness.Check(t, os.Remove(filepath.Join(folder, harness.Key(0))))
	s.Index(t, "c", tasks.IndexRequest{})
	for _, chore := range []queue.Chore{queue.ReviveJobs, queue.MaintainJobs, queue.Refresh, queue.CheckSchedules} {
		_, err := s.Queue.Turn(t.Context(), chore, time.Hour)
		harness.Check(t, err)
	}
	holdsRemoved := func() bool {
		m, err := s.Resources.Indexes.Of("c").Latest(t.Context())
		harness.Check(t, err)
		return !m.HiddenSince.IsZero()
	}
	if !holdsRemoved() {
		t.Fatal("there is nothing to erase")
	}
	refresh.Refresher{Resources: s.Resources, Queue: s.Queue, Client: s.Client}.Sweep(t.Context(), time.Now().Add(7*time.Hour))
	if holdsRemoved() {
		t.Error("the sweep left it")
	}
}
