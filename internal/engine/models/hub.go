package models

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/document"
)

// stallTimeout is how long the hub may send nothing.
const stallTimeout = time.Minute

var (
	hubName    = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?$`)
	commitHash = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[0-9a-f]{40}$`)
	})
	checksum = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)
	})

	errUnreachable = errors.New("the hub cannot be reached")
)

// repository is one revision of a model on Hugging Face's hub. It heeds the variables
// of the hub's own clients, and shares their cache.
type repository struct {
	name     string
	revision string
	commit   string // once it is known, so that all files are of one
	cache    hubCache
}

func newRepository(model string) (*repository, error) {
	parts := hubName.FindStringSubmatch(model)
	if parts == nil {
		return nil, problem.Invalid("the model %q is neither a name on the hub, such as owner/name or owner/name@revision, nor the absolute path of a folder", model)
	}
	return &repository{name: parts[1], revision: cmp.Or(parts[2], "main"), cache: cacheOf(parts[1])}, nil
}

// listing is what the hub says of a file.
type listing struct {
	commit   string
	checksum string
	size     int64
}

func (r *repository) read(ctx context.Context, file string, d *downloader) ([]byte, error) {
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))) {
		return r.readCached(file, d, errors.New("HF_HUB_OFFLINE is set"))
	}
	listed, err := r.look(ctx, file)
	if errors.Is(err, errUnreachable) && ctx.Err() == nil {
		return r.readCached(file, d, err)
	}
	if err != nil {
		return nil, err
	}
	r.commit = listed.commit
	if err := d.admit(file, listed.size); err != nil {
		return nil, err
	}
	data, err := r.cache.read(listed.commit, file)
	if err == nil && hasChecksum(data, listed.checksum) {
		return data, nil
	}
	if data, err = r.download(ctx, file, listed, d); err != nil {
		return nil, err
	}
	if err := r.cache.write(r.revision, file, listed, data); err != nil {
		slog.Warn("cannot keep a model's file in the hub's cache", "error", err)
	}
	return data, nil
}

func (r *repository) readCached(file string, d *downloader, why error) ([]byte, error) {
	commit := cmp.Or(r.commit, r.cache.commitOf(r.revision))
	if commit == "" {
		return nil, problem.Conflict("%s is not in the cache, and cannot be downloaded (%w); index once from a machine that reaches the hub, or give a folder with --param model=FOLDER", r.name, why)
	}
	data, err := r.cache.read(commit, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in the cache, and %w", fs.ErrNotExist, why)
	}
	if err != nil {
		return nil, err
	}
	return data, d.admit(file, int64(len(data)))
}

// look asks for a file's headers. Those of a large file come with the redirection to its bytes.
func (r *repository) look(ctx context.Context, file string) (listing, error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	client := &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Host != earlier[0].URL.Host || next.Response.Header.Get("X-Linked-Size") != "" || len(earlier) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := r.request(ctx, client, http.MethodHead, file)
	if err != nil {
		return listing{}, err
	}
	defer func() { _ = response.Body.Close() }()

	header := response.Header
	tag := cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag"))
	listed := listing{commit: header.Get("X-Repo-Commit"), checksum: strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)}
	_, err = fmt.Sscan(cmp.Or(header.Get("X-Linked-Size"), header.Get("Content-Length")), &listed.size)
	if err != nil || listed.size < 0 || !commitHash().MatchString(listed.commit) || !checksum().MatchString(listed.checksum) {
		return listing{}, fmt.Errorf("%w: its answer lacks a commit, a checksum or a size", errUnreachable)
	}
	return listed, nil
}

func (r *repository) request(ctx context.Context, client *http.Client, verb, file string) (*http.Response, error) {
	address, err := url.JoinPath(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), r.name, "resolve", cmp.Or(r.commit, r.revision), file)
	if err != nil {
		return nil, problem.Conflict("HF_ENDPOINT is not a URL: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, verb, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	if token := hubToken(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // net/http drops it when sent to another host
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	_ = response.Body.Close()
	switch code := response.Header.Get("X-Error-Code"); {
	case response.StatusCode == http.StatusNotFound && (code == "" || code == "EntryNotFound"):
		return nil, fs.ErrNotExist
	case slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, response.StatusCode):
		return nil, problem.NotFound("the hub has no model %s at %s, or refuses it (%s); check the name, and set HF_TOKEN if it is private or gated", r.name, r.revision, response.Status)
	default:
		return nil, fmt.Errorf("%w: it answers %s", errUnreachable, response.Status)
	}
}

// download returns only bytes that have the listed checksum.
func (r *repository) download(ctx context.Context, file string, listed listing, d *downloader) (data []byte, err error) {
	const attempts = 3
	for range attempts {
		data, err = r.transfer(ctx, file, listed.size, d)
		if err == nil && !hasChecksum(data, listed.checksum) {
			err = errors.New("what arrived has the wrong checksum")
		}
		if err == nil || ctx.Err() != nil || problem.Is(err) {
			return data, cmp.Or(ctx.Err(), err)
		}
	}
	return nil, problem.Conflict("cannot download %s of %s: %s; try again", file, r.name, err)
}

func (r *repository) transfer(ctx context.Context, file string, size int64, d *downloader) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("the hub has stopped sending")) })
	defer stall.Stop()
	response, err := r.request(ctx, http.DefaultClient, http.MethodGet, file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()

	const step = 256 << 10
	data := make([]byte, size)
	for done := int64(0); done < size; {
		count, err := io.ReadFull(response.Body, data[done:min(done+step, size)])
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		stall.Reset(stallTimeout)
		done += int64(count)
		d.progress(file, done, size)
	}
	return data, nil
}

// hasChecksum checks the SHA-256 by which the hub names a large file, or Git's name for a small one.
func hasChecksum(data []byte, sum string) bool {
	if len(sum) != 2*sha1.Size {
		return document.Sum(data) == sum
	}
	hash := sha1.New()
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil)) == sum
}
