package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/tempfile"
)

const (
	uploadTime = 2 * time.Minute
	stallTime  = 15 * time.Second

	// A body over spoolMemory waits in a temporary file. Those of all requests share spoolDisk.
	spoolMemory = 64 << 10
	spoolDisk   = 8 * maxUpload
)

// spool is a request's body, received whole.
type spool struct {
	size   int64
	memory []byte

	file  *tempfile.File
	space *semaphore.Weighted // of which a file holds size
}

func newSpool(body io.Reader, space *semaphore.Weighted) (*spool, error) {
	start, err := io.ReadAll(io.LimitReader(body, spoolMemory))
	if err != nil {
		return nil, err
	}
	if len(start) < spoolMemory {
		return &spool{size: int64(len(start)), memory: start}, nil
	}
	file, err := tempfile.New()
	if err != nil {
		return nil, err
	}
	s := &spool{file: file, space: space}
	if _, err := io.Copy(s, io.MultiReader(bytes.NewReader(start), body)); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// Write takes space only for bytes that have come, whatever was announced.
func (s *spool) Write(data []byte) (int, error) {
	if !s.space.TryAcquire(int64(len(data))) {
		return 0, problem.Busy("too many large uploads are waiting; send this one again later")
	}
	s.size += int64(len(data))
	return s.file.Write(data)
}

// reader starts at the beginning of the body.
func (s *spool) reader() *io.SectionReader {
	if s.file == nil {
		return io.NewSectionReader(bytes.NewReader(s.memory), 0, s.size)
	}
	return io.NewSectionReader(s.file, 0, s.size)
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Discard()
		s.space.Release(s.size)
	}
}

// deadlineReader fails once the sender stalls, or at a deadline.
type deadlineReader struct {
	body       io.Reader
	connection *http.ResponseController
	deadline   time.Time
}

func (r *deadlineReader) Read(into []byte) (int, error) {
	_ = r.connection.SetReadDeadline(time.Now().Add(min(stallTime, time.Until(r.deadline))))
	n, err := r.body.Read(into)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, fmt.Errorf("read the body: %w", err)
	default:
		return n, problem.Invalid("the body broke off: %w", err)
	}
}
