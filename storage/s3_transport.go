package storage

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// connections is shared by all buckets, and keeps enough open for parallel reads.
var connections http.RoundTripper = newConnections(nil)

// newConnections trusts some authorities, or for nil the system's.
func newConnections(authorities *x509.CertPool) *http.Transport {
	return &http.Transport{
		TLSClientConfig:     &tls.Config{RootCAs: authorities},
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true, // objects are read as they are stored
	}
}

var (
	errStalled = errors.New("the server stopped answering")
	errWebPage = errors.New("the answer is a web page")
)

// s3Transport abandons requests that make no progress, and looks at who answers.
type s3Transport struct {
	own         http.RoundTripper // in place of the shared connections, if set
	isSeaweedFS atomic.Bool
}

func (t *s3Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	limit := stallTimeout(ctx)
	stall := time.AfterFunc(limit, func() { cancel(errStalled) })
	var answered atomic.Bool
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = upload{request.Body, func() {
			if !answered.Load() {
				stall.Reset(limit)
			}
		}}
	}
	response, err := cmp.Or(t.own, connections).RoundTrip(request)
	answered.Store(true)
	stall.Stop()
	if err != nil {
		cancel(nil)
		return nil, err
	}
	response.Body = &download{response.Body, stall, limit, cancel}

	if strings.HasPrefix(response.Header.Get("Server"), "SeaweedFS") {
		t.isSeaweedFS.Store(true)
	}
	if isWebPage(request, response) {
		_ = response.Body.Close()
		return nil, errWebPage
	}
	dropUnusedHeaders(response.Header)
	return response, nil
}

// dropUnusedHeaders keeps minio-go from refusing an object for a header that it cannot
// parse, such as "Expires: 0". Whoever uploads an object may set them to anything.
func dropUnusedHeaders(header http.Header) {
	for _, name := range []string{"Expires", "X-Amz-Tagging", "X-Amz-Tagging-Count", "X-Amz-Restore", "X-Minio-Source-Mtime"} {
		delete(header, name)
	}
}

// isWebPage spots the answers of a console, or of a gateway whose server is
// down, that minio-go would take for an empty listing or a missing object.
func isWebPage(request *http.Request, response *http.Response) bool {
	contentType := response.Header.Get("Content-Type")
	switch response.StatusCode {
	case http.StatusOK:
		return strings.HasPrefix(contentType, "text/html") && request.URL.Query().Has("list-type")
	case http.StatusNotFound:
		return request.Method != http.MethodHead && !strings.Contains(contentType, "xml")
	}
	return false
}

type upload struct {
	io.ReadCloser
	progressed func()
}

func (u upload) Read(p []byte) (int, error) {
	u.progressed()
	return u.ReadCloser.Read(p)
}

// download runs the stall timer only inside Read, so a slow reader is no stall.
type download struct {
	body    io.ReadCloser
	stall   *time.Timer
	limit   time.Duration
	release context.CancelCauseFunc
}

func (d *download) Read(p []byte) (int, error) {
	d.stall.Reset(d.limit)
	defer d.stall.Stop()
	return d.body.Read(p)
}

func (d *download) Close() error {
	defer d.release(nil)
	return d.body.Close()
}
