//go:build linux

package faults

import (
	"net/http"
	"strings"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

// isInput reports whether a request reads an image or, for a job that does not index, a signature.
func (tr *trial) isInput(r *http.Request) bool {
	if !tr.work.indexes() {
		return r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/data/")
	}
	return strings.HasSuffix(r.URL.Path, ".jpg")
}

// storm fails the first input that is read, times times over, and one in odds of
// the other requests, up to limit.
func (tr *trial) storm(times, odds, limit int, kinds ...testenv.Fault) {
	tr.addWorker()
	until(tr.t, "the worker is up", func() bool { return strings.Contains(tr.workers[0].said(), "worker started") })
	victim := ""
	tr.wire.setWeather(func(r *http.Request) testenv.Fault {
		if victim == "" && tr.isInput(r) {
			victim = r.URL.Path
		}
		switch {
		case r.URL.Path == victim && times > 0:
			times--
		case limit > 0 && tr.random.IntN(odds) == 0:
			limit--
		default:
			return nil
		}
		return kinds[tr.random.IntN(len(kinds))]
	})
	tr.enqueue()
	tr.makeRoom()
	tr.succeeds()
	tr.wire.locked(func() {
		if times > 0 {
			tr.t.Errorf("the job gave up on %q, with %d faults to go", victim, times)
		}
	})
}

// shakeS3 fails one input more often than storage tries it, so that its part must be retried.
func shakeS3(tr *trial) { tr.storm(30, 5, 1000, testenv.Unavailable, testenv.CutShort) }

func stallS3(tr *trial) { tr.storm(1, 15, 3, testenv.Stall, testenv.StallBody) }

func refuse(status int) testenv.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(status) }
}

// outage has the job fail for a cause while the weather lasts, and then retries it.
func (tr *trial) outage(cause string, weather func(*http.Request) testenv.Fault) {
	tr.begin()
	tr.strike(func() { tr.wire.setWeather(weather) })
	tr.fails(cause)
	tr.wire.setWeather(nil)
	tr.retry()
}

func stopS3(tr *trial) {
	tr.outage("keeps answering 503", func(*http.Request) testenv.Fault { return testenv.Unavailable })
}

func fillS3(tr *trial) {
	tr.outage("no space left", func(r *http.Request) testenv.Fault {
		if r.Method != http.MethodPut {
			return nil
		}
		return refuse(http.StatusInsufficientStorage)
	})
}

// breakListing sends half of the source's listing, and refuses to send it again.
func breakListing(tr *trial) {
	fault := testenv.Fault(testenv.CutShort)
	tr.wire.setWeather(func(r *http.Request) (now testenv.Fault) {
		if r.URL.Path == "/photos/" && r.URL.Query().Get("prefix") == "" {
			now, fault = fault, refuse(http.StatusForbidden)
		}
		return now
	})
	tr.begin()
	tr.fails("list the source")
	tr.wire.setWeather(nil)
	tr.retry()
}
