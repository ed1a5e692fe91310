package refresh_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/notification"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/tasks"
)

const token = "webhook-secret"

// TestMinIOWebhook waits generously, and logs the delays.
func TestMinIOWebhook(t *testing.T) {
	front := httptest.NewUnstartedServer(nil)
	endpoint := "http://" + front.Listener.Addr().String()
	server := testenv.NotifyingMinIO(t, endpoint+"/v1/events", token)
	server.Setenv(t)
	s := newSite(t, server.Bucket(t, "shop"))
	front.Config.Handler = api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client, Tokens: guard.Tokens{Administrator: token}})
	front.Start()
	t.Cleanup(front.Close)

	s.put("old.jpg", 0)
	s.create("c", "", "")
	// Reads are reported too, as by mc's default, and so is all that happens in the store.
	events := notification.NewConfig(notification.NewArn("minio", "sqs", "", "NEARSET", "webhook"))
	events.AddEvents(notification.ObjectCreatedAll, notification.ObjectRemovedAll, notification.ObjectAccessedAll)
	var config notification.Configuration
	config.AddQueue(events)
	harness.Check(t, server.Client.SetBucketNotification(t.Context(), "shop", config))
	var running sync.WaitGroup
	running.Go(func() { s.refresher.Run(t.Context()) })
	t.Cleanup(running.Wait)

	const key = "été 50%/a+b c.jpg"
	s.put(key, 1)
	t.Log("searchable after", await(t, func() bool { return slices.Contains(search(t, endpoint, 1), key) }))

	// nearset's own reads and writes cause no further job.
	await(t, func() bool { return time.Since(s.jobs()[0].Created) > 3*time.Second })

	s.remove(key)
	t.Log("gone after", await(t, func() bool { return slices.Equal(search(t, endpoint, 1), []string{"old.jpg"}) }))
}

// SNS sends its JSON as text, and the token as a Basic password.
func TestSNSRequest(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	handler := api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client, Tokens: guard.Tokens{Administrator: token}})
	const body = `{"Type":"Notification","Message":"{\"Records\":[{\"s3\":{\"bucket\":{\"name\":\"shop\"},\"object\":{\"key\":\"a.jpg\"}}}]}"}`
	for password, want := range map[string]string{token: `"objects":1`, "wrong": `"status":401`} {
		request := httptest.NewRequest(http.MethodPost, "/v1/events", strings.NewReader(body))
		request.Header.Set("Content-Type", "text/plain; charset=UTF-8")
		request.SetBasicAuth("sns", password)
		answer := httptest.NewRecorder()
		if handler.ServeHTTP(answer, request); !strings.Contains(answer.Body.String(), want) {
			t.Errorf("with the password %s: %s", password, answer.Body)
		}
	}
}

func search(t *testing.T, endpoint string, seed int) (keys []string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint+"/v1/collections/c/search", bytes.NewReader(harness.Picture(seed)))
	harness.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "image/jpeg")
	response, err := http.DefaultClient.Do(request)
	harness.Check(t, err)
	defer response.Body.Close()
	var answer tasks.Answer
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("search: %s, %v", response.Status, err)
	}
	for _, match := range answer.Matches {
		keys = append(keys, match.Key)
	}
	return keys
}

func await(t *testing.T, done func() bool) time.Duration {
	t.Helper()
	began := time.Now()
	for !done() {
		if time.Since(began) > time.Minute {
			t.Fatal("waited for a minute")
		}
		time.Sleep(100 * time.Millisecond)
	}
	return time.Since(began).Round(time.Millisecond)
}
