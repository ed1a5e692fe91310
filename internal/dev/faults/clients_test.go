//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
)

type zeros struct{}

func (zeros) Read(into []byte) (int, error) {
	clear(into)
	return len(into), nil
}

// uploadChunked sends a picture with padding, and does not announce its length. It returns
// 0 if the server hung up before it had all been sent.
func (s server) uploadChunked(size int64) (status int) {
	body := io.LimitReader(io.MultiReader(bytes.NewReader(queryPicture), zeros{}), size)
	response, err := http.Post(s.url+"/v1/collections/c/search", "image/jpeg", body)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestRudeClientsCannotBreakTheAPIsBudget(t *testing.T) {
	t.Parallel()
	sh, _ := indexed(t, t.TempDir(), 2)
	api := sh.run("serve", "--listen", "127.0.0.1:0", "--memory", "256MiB").serving()

	// This one announces nearly the largest body, and stalls.
	stalled, err := net.Dial("tcp", strings.TrimPrefix(api.url, "http://"))
	check(t, err)
	defer stalled.Close()
	_, err = fmt.Fprintf(stalled, "POST /v1/collections/c/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", 63<<20, make([]byte, 1<<20))
	check(t, err)
	cutOff := make(chan struct{})
	go func() {
		defer close(cutOff)
		if answer, _ := io.ReadAll(stalled); !bytes.HasPrefix(answer, []byte("HTTP/1.1 408")) {
			t.Errorf("the stalled upload got %q", answer)
		}
	}()
	status := api.uploadChunked(2 << 20)
	select {
	case <-cutOff:
		t.Error("an upload waited for the stalled one")
	default:
		if status != http.StatusOK {
			t.Errorf("an upload beside the stalled one got %d", status)
		}
	}

	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			if status := api.uploadChunked(60 << 20); status != http.StatusOK {
				t.Errorf("an upload within the limit got %d", status)
			}
		})
		clients.Go(func() {
			if status := api.uploadChunked(200 << 20); status != http.StatusRequestEntityTooLarge && status != 0 {
				t.Errorf("an upload past the limit got %d", status)
			}
		})
	}
	clients.Wait()
	// The first is refused unparsed. The others are nearly the most that is parsed.
	for _, body := range []struct {
		path, field, element string
		count                int
	}{{"search", "like", "{}", 20 << 20}, {"search", "like", "{}", 60_000}, {"queries", "queries", "{}", 60_000}, {"queries", "queries", "0", 100_000}} {
		text := `{"` + body.field + `":[` + strings.Repeat(body.element+",", body.count) + body.element + "]}"
		if status, answer := api.ask(http.MethodPost, "/v1/collections/c/"+body.path, text); status != http.StatusUnprocessableEntity || len(answer) > 4<<10 {
			t.Errorf("%v got %d and %.200s", body, status, answer)
		}
	}
	api.staysWithin(256)
	await(t, "the stalled upload is cut off", cutOff)
}
