package storage_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
)

const shortPatience = 200 * time.Millisecond

var faults = map[string]testenv.Fault{
	"503":          testenv.Unavailable,
	"stall":        testenv.Stall,
	"stalled body": testenv.StallBody,
	"cut short":    testenv.CutShort,
}

// once spoils the first request that matches.
func once(fault testenv.Fault, matches func(*http.Request) bool) func(*http.Request) testenv.Fault {
	done := false
	return func(r *http.Request) testenv.Fault {
		if done || !matches(r) {
			return testenv.Pass
		}
		done = true
		return fault
	}
}

func isLaterPage(r *http.Request) bool {
	return r.URL.Query().Has("continuation-token") || r.URL.Query().Has("start-after")
}

func testFaults(t *testing.T, server *testenv.S3) {
	content := strings.Repeat("0123456789", 30_000)
	check(t, storage.WriteAll(t.Context(), server.Bucket(t, "suite"), "intact", []byte(content)))

	t.Run("one request per read", func(t *testing.T) {
		proxy := server.Proxy(t)
		wantContent(t, proxy.Bucket(t, "suite"), "intact", content)
		if gets, heads := proxy.Count("GET", "/suite/intact"), proxy.Count("HEAD", ""); gets != 1 || heads != 0 {
			t.Errorf("%d GETs and %d HEADs", gets, heads)
		}
	})
	t.Run("slow is not stalled", func(t *testing.T) {
		proxy := server.Proxy(t)
		proxy.Inject(func(*http.Request) testenv.Fault { return testenv.Delay(shortPatience + time.Millisecond) })
		_, _, err := storage.ReadAll(storage.WithPatience(t.Context(), shortPatience), proxy.Bucket(t, "suite"), "intact", roomy)
		check(t, err)
	})
	for name, fault := range faults {
		for kind, test := range map[string]func(*testing.T, *testenv.Proxy, testenv.Fault, string){
			"passing": testPassingFault, "lasting": testLastingFault, "paging": testFaultBetweenPages,
		} {
			t.Run(kind+" "+name, func(t *testing.T) {
				t.Parallel()
				test(t, server.Proxy(t), fault, content)
			})
		}
	}
}

func testPassingFault(t *testing.T, proxy *testenv.Proxy, fault testenv.Fault, content string) {
	ctx, b := storage.WithPatience(t.Context(), shortPatience), proxy.Bucket(t, "suite/"+t.Name())
	survive := func(method string, call func() error) {
		t.Helper()
		proxy.Reset()
		proxy.Inject(once(fault, func(r *http.Request) bool { return r.Method == method }))
		check(t, call())
		if n := proxy.Count(method, ""); n < 2 {
			t.Errorf("%d %s requests, want a retry", n, method)
		}
	}
	var (
		data []byte
		keys []string
	)
	survive("PUT", func() error { return storage.WriteAll(ctx, b, "key", []byte(content)) })
	proxy.Inject(once(fault, func(r *http.Request) bool { return r.Method == "HEAD" }))
	_, err := b.Stat(ctx, "key")
	check(t, err)
	survive("GET", func() error { _, err := storage.ReadRange(ctx, b, "key", 5, 1000); return err })
	survive("GET", func() (err error) { data, _, err = storage.ReadAll(ctx, b, "key", roomy); return err })
	survive("GET", func() (err error) { keys, err = keysOf(b.List(ctx, "", "")); return err })
	survive("DELETE", func() error { return b.Delete(ctx, "key") })
	if string(data) != content || !slices.Equal(keys, []string{"key"}) {
		t.Errorf("read %d bytes of %d, and listed %q", len(data), len(content), keys)
	}
	wantAbsent(t, b, "key")
}

func testLastingFault(t *testing.T, proxy *testenv.Proxy, fault testenv.Fault, _ string) {
	if testing.Short() {
		t.Skip("waits out every retry")
	}
	proxy.Inject(func(*http.Request) testenv.Fault { return fault })
	data, _, err := storage.ReadAll(storage.WithPatience(t.Context(), shortPatience/4), proxy.Bucket(t, "suite"), "intact", roomy)
	wantError(t, err, nil, "intact")
	if data != nil || errors.Is(err, storage.ErrNotFound) {
		t.Errorf("got %d bytes and error %v", len(data), err)
	}
}

func testFaultBetweenPages(t *testing.T, proxy *testenv.Proxy, fault testenv.Fault, _ string) {
	b := proxy.Bucket(t, "suite/pages")
	if _, err := b.Stat(t.Context(), "999.jpg"); err != nil {
		t.Skip("needs the objects of the pages test")
	}
	ctx := storage.WithPatience(t.Context(), 5*shortPatience)
	proxy.Inject(once(fault, isLaterPage))
	keys, err := keysOf(b.List(ctx, "", ""))
	if err != nil || !slices.Equal(keys, pagesOfKeys()) {
		t.Errorf("listed %d keys, error %v", len(keys), err)
	}

	proxy.Inject(func(r *http.Request) testenv.Fault {
		if isLaterPage(r) {
			return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusForbidden) }
		}
		return testenv.Pass
	})
	_, err = keysOf(b.List(t.Context(), "", ""))
	wantError(t, err, storage.ErrDenied)
}
