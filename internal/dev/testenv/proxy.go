package testenv

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Fault answers one request, with or without the server's help.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Pass lets a request through.
func Pass(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }

// Unavailable answers 503, and the server never sees the request.
func Unavailable(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

// Stall sends nothing until the client gives up.
func Stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does net/http notice a client leaving
	<-r.Context().Done()
}

// StallBody sends half of the server's answer, then nothing until the client gives up.
func StallBody(w http.ResponseWriter, r *http.Request, server http.Handler) {
	sendHalf(w, r, server)
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

// CutShort sends half of the server's answer and hangs up. An answer with no body is lost whole.
func CutShort(w http.ResponseWriter, r *http.Request, server http.Handler) {
	sendHalf(w, r, server)
	panic(http.ErrAbortHandler)
}

func sendHalf(w http.ResponseWriter, r *http.Request, server http.Handler) {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	if body := answer.Body.Bytes(); len(body) > 0 {
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(body[:len(body)/2])
		_ = http.NewResponseController(w).Flush()
	}
}

// Delay holds a request back, then lets it through.
func Delay(d time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		select {
		case <-time.After(d):
			server.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Proxy is an S3 server seen through a reverse proxy that counts requests and injects faults.
type Proxy struct {
	S3

	mutex    sync.Mutex
	pick     func(*http.Request) Fault
	requests map[route]int
}

type route struct{ method, path string }

// Proxy puts a proxy before the server. It passes everything until Inject is called.
func (s *S3) Proxy(t testing.TB) *Proxy {
	t.Helper()
	target, err := url.Parse(s.Endpoint)
	check(t, err)
	transport := &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	server := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host // it is signed
		},
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0),
	}
	p := &Proxy{S3: *s, requests: map[route]int{}}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.admit(r)(w, r, server) }))
	t.Cleanup(func() {
		_ = front.Config.Close() // ends the stalls that Close would wait for
		front.Close()
		transport.CloseIdleConnections()
	})
	p.Endpoint = front.URL
	return p
}

func (p *Proxy) admit(r *http.Request) Fault {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.requests[route{r.Method, r.URL.Path}]++
	if p.pick == nil {
		return Pass
	}
	return p.pick(r)
}

// Inject has pick choose the fate of each request from now on; nil passes them
// all. Calls to pick never overlap, and it must not call the Proxy.
func (p *Proxy) Inject(pick func(*http.Request) Fault) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.pick = pick
}

// Count returns how many requests since the last Reset had this method and a
// path that starts with pathPrefix. An object's path is /bucket/key, and a
// listing's is /bucket/.
func (p *Proxy) Count(method, pathPrefix string) int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	total := 0
	for route, n := range p.requests {
		if route.method == method && strings.HasPrefix(route.path, pathPrefix) {
			total += n
		}
	}
	return total
}

// Reset forgets the requests counted so far.
func (p *Proxy) Reset() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	clear(p.requests)
}
