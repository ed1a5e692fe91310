//go:build linux

package faults

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

// tally counts a job's writes to the store, without its heartbeats.
type tally struct {
	all        int
	untilParts int // up to the last part's receipt
	untilShown int // up to the manifest, or else the first result file
}

// moment is one of a job's writes, just before or just after the server applies it.
type moment struct {
	write   int
	applied bool
}

// wire sees every S3 request of a trial's processes. At the moment, it holds that
// write and all later ones, so that a fault strikes there however slow the machine.
type wire struct {
	reached, thawed, landed chan struct{}
	published               chan struct{} // signals that a search might now see something else

	mu          sync.Mutex
	moment      moment
	writes      tally
	writer      *subprocess // of the moment's write
	coordinator *subprocess
	claimants   map[*subprocess]bool              // of the lock, or of a generation
	weather     func(*http.Request) testenv.Fault // nil, or a nil Fault, lets a request pass

	receipts map[string]bool // stored before the moment
	redone   []string
}

func newWire() *wire {
	return &wire{
		reached: make(chan struct{}), thawed: make(chan struct{}), landed: make(chan struct{}),
		published: make(chan struct{}, 1), receipts: map[string]bool{}, claimants: map[*subprocess]bool{},
	}
}

func (w *wire) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *wire) counted() (writes tally) {
	w.locked(func() { writes = w.writes })
	return writes
}

func (w *wire) setWeather(weather func(*http.Request) testenv.Fault) {
	w.locked(func() { w.weather = weather })
}

func (w *wire) pick(from *subprocess, r *http.Request) testenv.Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.weather != nil {
		if fault := w.weather(r); fault != nil {
			return fault
		}
	}
	in := func(folder string) bool { return strings.Contains(r.URL.Path, folder) }
	if r.Method == http.MethodPut && (in("/locks/") || in("/pins/")) {
		w.claimants[from] = true
		if w.writer == nil {
			w.coordinator = from
		}
	}
	if (r.Method != http.MethodPut && r.Method != http.MethodDelete) || in("/locks/") || in("/jobs/") || in("/kinds/") || in("/collections/") {
		return testenv.Pass
	}

	w.writes.all++
	isReceipt := r.Method == http.MethodPut && in("/receipts/")
	if isReceipt {
		w.writes.untilParts = w.writes.all
		if w.receipts[r.URL.Path] {
			w.redone = append(w.redone, r.URL.Path)
		}
	}
	if r.Method == http.MethodPut && (in("/manifests/") || (in("/results/") && w.writes.untilShown == 0)) {
		w.writes.untilShown = w.writes.all
	}
	atMoment, pastMoment := w.writes.all == w.moment.write, w.writer != nil
	if atMoment {
		w.writer = from
	}
	return func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		answer := httptest.NewRecorder()
		apply := sync.OnceFunc(func() {
			server.ServeHTTP(answer, r)
			if in("/manifests/") || (r.Method == http.MethodDelete && in("/data/")) {
				select {
				case w.published <- struct{}{}:
				default:
				}
			}
		})
		switch {
		case atMoment:
			if w.moment.applied {
				apply()
			}
			close(w.reached)
			holdUntil(r, w.landed)
		case pastMoment:
			holdUntil(r, w.thawed)
		}
		apply()
		w.locked(func() {
			if isReceipt && w.writer == nil {
				w.receipts[r.URL.Path] = true
			}
		})
		maps.Copy(out.Header(), answer.Header())
		out.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(out)
	}
}

// holdUntil drops a request whose sender dies or gives up first.
func holdUntil(r *http.Request, open <-chan struct{}) {
	select {
	case <-open:
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}
}
