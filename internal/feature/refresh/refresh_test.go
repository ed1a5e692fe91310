package refresh_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// TestRefresher shares one server, which is slow to start, among its cases.
func TestRefresher(t *testing.T) {
	server := testenv.MinIO(t)
	for name, test := range map[string]func(*site){
		"burst": testBurst, "disorder": testDisorder, "prefixes": testPrefixes, "flood": testFlood,
		"outage": testOutage, "poison": testPoison, "deleted": testDeleted, "overlap": testOverlap,
		"schedule": testSchedule, "lost-redis": testLostRedis, "lost-events": testLostEvents, "store": testStoreInBucket,
	} {
		t.Run(name, func(t *testing.T) {
			proxy := server.Proxy(t)
			proxy.Setenv(t)
			s := newSite(t, server.Bucket(t, name))
			s.proxy = proxy
			test(s)
		})
	}
}

func testBurst(s *site) {
	s.create("c", "in", "")
	s.put("in/first.jpg", 0)
	reached, release := s.hold("/first.jpg")
	s.notice("in/first.jpg")
	first := s.round(0)
	<-reached

	want := []string{"first.jpg"}
	for i := range 20 {
		want = append(want, fmt.Sprintf("later-%02d.jpg", i))
		s.put("in/"+want[i+1], i)
		if s.notice("in/" + want[i+1]); i%5 == 0 {
			s.expect(0)
		}
	}
	release()
	_, err := s.Client.Wait(s.t.Context(), first[0].ID)
	harness.Check(s.t, err)
	s.proxy.Reset()
	s.expect(0, tasks.Succeeded)
	s.expect(0)
	s.holds("c", want...)
	if reads := s.proxy.Count(http.MethodGet, "/burst/in/"); reads != 20 {
		s.t.Errorf("%d downloads for 20 new images", reads)
	}
	if jobs := s.jobs(); len(jobs) != 2 {
		s.t.Errorf("want the user's job and the latest refresh, got %+v", jobs)
	}
}

// Each change's event comes once or twice, at random later moments.
func testDisorder(s *site) {
	s.create("c", "in", "")
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"a b.jpg", "a+b.jpg", "a/b.jpg", "50%.jpg", "café.jpg", "z.jpg"}
	present := map[string]bool{}
	var undelivered []string
	for step := range 48 {
		key := keys[random.IntN(len(keys))]
		if present[key] = random.IntN(3) > 0; present[key] {
			s.put("in/"+key, step)
		} else {
			s.remove("in/" + key)
		}
		undelivered = append(undelivered, slices.Repeat([]string{"in/" + key}, 1+random.IntN(2))...)
		if step%6 == 0 {
			random.Shuffle(len(undelivered), func(i, j int) { undelivered[i], undelivered[j] = undelivered[j], undelivered[i] })
			half := len(undelivered) / 2
			s.notice(undelivered[half:]...)
			undelivered = undelivered[:half]
			s.round(0) // its job races with the next changes
		}
	}
	s.notice(undelivered...)
	for _, job := range s.jobs() {
		_, _ = s.Client.Wait(s.t.Context(), job.ID)
	}
	s.expect(0, tasks.Succeeded)
	s.expect(0)

	slices.Sort(keys)
	keys = slices.DeleteFunc(keys, func(key string) bool { return !present[key] })
	s.holds("c", keys...)
	if result := s.Index(s.t, "c", tasks.IndexRequest{}); result.Indexed != 0 || result.Removed != 0 || result.Unchanged != len(keys) {
		s.t.Errorf("a listing found more to do: %+v", result)
	}
}

func testPrefixes(s *site) {
	s.create("cats", "cats", "")
	s.create("cats-old", "cats-old", "")
	s.create("kittens", "cats/kittens", "")
	others := []string{"cats.jpg", "cats2/a.jpg", "x/cats/a.jpg"}
	for i, key := range append(others, "cats/kittens/a.jpg") {
		s.put(key, i)
	}
	s.notice(others...)
	harness.Check(s.t, s.refresher.Notice(s.t.Context(), refresh.Notification{Objects: []string{"prefixes2/cats/kittens/a.jpg"}}))
	s.expect(0)

	s.notice("cats/kittens/a.jpg")
	s.expect(0, tasks.Succeeded, tasks.Succeeded)
	s.holds("cats", "kittens/a.jpg")
	s.holds("kittens", "a.jpg")
}

func testStoreInBucket(s *site) {
	s.create("c", "", "")
	s.put("store.jpg", 0)
	s.notice("store.jpg")
	s.expect(0, tasks.Succeeded)
	written := 0
	for object, err := range s.bucket.List(s.t.Context(), "store/", "") {
		harness.Check(s.t, err)
		s.notice(object.Key)
		written++
	}
	if written == 0 {
		s.t.Fatal("the store is not in the bucket")
	}
	s.expect(0)
	s.holds("c", "store.jpg")
}

func testFlood(s *site) {
	s.create("c", "in", "")
	s.put("in/unannounced.jpg", 0)
	keys := make([]string, tasks.MaxKeys+1)
	for i := range keys {
		keys[i] = fmt.Sprint("in/", i)
	}
	s.notice(keys...)
	var request tasks.IndexRequest
	if err := json.Unmarshal(s.expect(0, tasks.Succeeded)[0].Request, &request); err != nil || request.Keys != nil {
		s.t.Errorf("want a listing, got %d keys, %v", len(request.Keys), err)
	}
	s.holds("c", "unannounced.jpg")
}

// A round that cannot use the store loses nothing, whichever step it has reached.
func testOutage(s *site) {
	s.create("c", "in", "")
	for i, suffix := range []string{"/outage/", "/collections/c.json", ".json"} {
		key := fmt.Sprint("in/", i, ".jpg")
		s.put(key, i)
		s.notice(key)
		s.proxy.Inject(func(r *http.Request) testenv.Fault {
			if strings.HasSuffix(r.URL.Path, suffix) && (i < 2 || r.Method == http.MethodPut) {
				return deny
			}
			return testenv.Pass
		})
		if err := s.refresher.Round(s.t.Context(), time.Now()); !errors.Is(err, storage.ErrDenied) {
			s.t.Fatalf("without %s: %v", suffix, err)
		}
		s.proxy.Inject(nil)
		s.expect(0, tasks.Succeeded)
	}
	s.holds("c", "0.jpg", "1.jpg", "2.jpg")
}

// A key that cannot be read costs only itself. A failed job is made good by a listing.
func testPoison(s *site) {
	s.create("c", "in", "")
	s.put("in/a.jpg", 0)
	s.intercept("/poison.jpg", refuse)
	s.notice("in/a.jpg", "in/poison.jpg")
	s.expect(0, tasks.Succeeded)

	s.put("in/b.jpg", 1)
	s.intercept(".jpg", refuse)
	s.notice("in/b.jpg")
	s.expect(0, tasks.Failed)
	s.expect(0)
	s.expect(refresh.RetryAfter, tasks.Failed)
	s.expect(refresh.RetryAfter)
	s.proxy.Inject(nil)
	s.expect(2*refresh.RetryAfter, tasks.Succeeded)
	s.expect(2 * refresh.RetryAfter)
	s.holds("c", "a.jpg", "b.jpg")

	s.put("in/#recycle/c.jpg", 2)
	s.notice("in/#recycle/c.jpg")
	s.expect(0)
}

func testDeleted(s *site) {
	s.create("c", "in", "")
	s.put("in/a.jpg", 0)
	s.intercept("/a.jpg", refuse)
	s.notice("in/a.jpg")
	s.expect(0, tasks.Failed)
	s.notice("in/a.jpg")
	s.expect(0)

	harness.Check(s.t, s.Resources.Indexes.Of("c").Destroy(s.t.Context()))
	s.expect(refresh.RetryAfter)
	s.expect(refresh.RetryAfter)
	if left, err := queue.ClientsOf(s.Queue).Redis.Keys(s.t.Context(), "nearset:refresh:*").Result(); err != nil || len(left) > 0 {
		s.t.Errorf("Redis still has %q, %v", left, err)
	}
}

func testOverlap(s *site) {
	s.create("c", "in", "")
	s.notice("in/a.jpg")
	reached, release := s.hold("/collections/c.json")
	slow := make(chan error, 1)
	go func() { slow <- s.refresher.Round(context.WithoutCancel(s.t.Context()), time.Now()) }()
	<-reached
	s.expect(0)
	release()
	harness.Check(s.t, <-slow)
	if jobs := s.jobs(); len(jobs) != 2 {
		s.t.Errorf("want the user's job and one refresh, got %+v", jobs)
	}
}

func testSchedule(s *site) {
	s.create("c", "in", "@every 1h")
	s.create("unscheduled", "in", "")
	s.put("in/a.jpg", 0)
	s.expect(50 * time.Minute)
	s.expect(61*time.Minute, tasks.Succeeded)
	s.holds("c", "a.jpg")
	s.expect(110 * time.Minute)

	// Many missed times make one run.
	s.expect(24*time.Hour, tasks.Succeeded)
	s.expect(24 * time.Hour)

	// A run that failed is not tried again once the schedule is off.
	s.put("in/b.jpg", 1)
	s.intercept(".jpg", refuse)
	s.expect(26*time.Hour, tasks.Failed)
	s.proxy.Inject(nil)
	s.Index(s.t, "c", tasks.IndexRequest{Schedule: "off"})
	s.expect(48 * time.Hour)
	s.holds("unscheduled")
}

// The schedule is in the store, and so outlasts Redis.
func testLostRedis(s *site) {
	s.create("c", "in", "@every 1h")
	s.put("in/a.jpg", 0)
	s.notice("in/a.jpg")
	harness.Check(s.t, queue.ClientsOf(s.Queue).Redis.FlushAll(s.t.Context()).Err())
	s.expect(0)
	s.expect(61*time.Minute, tasks.Succeeded)
	s.holds("c", "a.jpg")
}

func testLostEvents(s *site) {
	s.create("c", "in", "")
	s.create("quiet", "elsewhere", "")
	s.put("in/first.jpg", 0)
	s.notice("in/first.jpg")
	s.expect(0, tasks.Succeeded)

	s.put("in/lost.jpg", 1)
	s.notice("in/lost.jpg")
	harness.Check(s.t, queue.ClientsOf(s.Queue).Redis.FlushAll(s.t.Context()).Err())
	s.expect(0, tasks.Succeeded)
	s.holds("c", "first.jpg", "lost.jpg")
	s.expect(0)
}
