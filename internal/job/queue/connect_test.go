package queue_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/tasks"
)

func as(user string, server *testenv.RedisServer) string {
	return strings.Replace(server.URL, "://", "://"+user+"@", 1)
}

func wantRefusal(t *testing.T, url, cause string) {
	t.Helper()
	if _, err := queue.Connect(t.Context(), url); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%s gave %v", url, err)
	}
}

func TestSentinelLeadsToAMasterWithAPassword(t *testing.T) {
	t.Parallel()
	master := testenv.Redis(t, "requirepass secret", "user app on >apps ~* &* +@all")
	sentinel := func(settings ...string) *testenv.RedisServer {
		return testenv.Sentinel(t, master, append(settings, "sentinel auth-pass main secret")...)
	}
	open, same, other := sentinel(), sentinel("requirepass secret"), sentinel("requirepass other")
	for name, url := range map[string]string{
		"an open sentinel":          as(":secret", open) + "/1?master_name=main",
		"a user of only the master": as("app:apps", open) + "/2?master_name=main",
		"one password":              as(":secret", same) + "/3?master_name=main",
		"two passwords":             as(":other", other) + "/4?master_name=main&password=secret",
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.Connect(t, url, t.TempDir())
			s.AddWorker(t)
			if result := s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}}); result.Indexed != 2 {
				t.Errorf("got %+v", result)
			}
		})
	}
	wantRefusal(t, as(":hunter2", open)+"?master_name=main", "password")
	wantRefusal(t, open.URL, "master_name")
}

func TestAClusterIsRefusedByName(t *testing.T) {
	t.Parallel()
	node := testenv.Redis(t, "cluster-enabled yes")
	address := strings.TrimPrefix(node.URL, "redis://")
	for _, url := range []string{node.URL, node.URL + "/1", node.URL + "?addr=" + address, "redis+cluster://" + address} {
		wantRefusal(t, url, "Redis Cluster")
	}
}

func TestAFlushedRedisListsTheQueuesAgain(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	harness.Check(t, s.Queue.Register(t.Context()))
	if queues, err := queue.ClientsOf(s.Queue).Inspector.Queues(); err != nil || !slices.Contains(queues, queue.Bulk) {
		t.Fatalf("got %v, %v", queues, err)
	}
}
