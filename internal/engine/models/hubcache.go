package models

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// hubCache is one repository's folder in the cache of Hugging Face's clients. In it,
// blobs/CHECKSUM holds a file, snapshots/COMMIT/FILE links to that, and refs/REVISION
// names a commit.
type hubCache string

func hubHome() string {
	home, _ := os.UserHomeDir()
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(cmp.Or(home, os.TempDir()), ".cache"))
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(caches, "huggingface"))
}

func hubToken() string {
	saved, _ := os.ReadFile(filepath.Join(hubHome(), "token")) // only those who have logged in have one
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved)))
}

func cacheOf(repository string) hubCache {
	root := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(hubHome(), "hub"))
	return hubCache(filepath.Join(root, "models--"+strings.ReplaceAll(repository, "/", "--")))
}

func (c hubCache) path(parts ...string) string {
	return filepath.Join(string(c), filepath.Join(parts...))
}

// commitOf returns "" for a revision that is not in the cache.
func (c hubCache) commitOf(revision string) string {
	commit := revision
	if named, err := os.ReadFile(c.path("refs", revision)); err == nil {
		commit = strings.TrimSpace(string(named))
	}
	if _, err := os.Stat(c.path("snapshots", commit)); err != nil || !commitHash().MatchString(commit) {
		return ""
	}
	return commit
}

// read checks a file against the name of its blob, where the cache has links.
func (c hubCache) read(commit, file string) ([]byte, error) {
	link := c.path("snapshots", commit, file)
	data, err := os.ReadFile(link)
	if err != nil {
		return nil, err
	}
	blob, _ := os.Readlink(link)
	if sum := filepath.Base(blob); checksum().MatchString(sum) && !hasChecksum(data, sum) {
		return nil, problem.Conflict("the cached file %s is damaged; index again when the hub can be reached", link)
	}
	return data, nil
}

func (c hubCache) write(revision, file string, listed listing, data []byte) error {
	blob := c.path("blobs", listed.checksum)
	link := c.path("snapshots", listed.commit, file)
	if err := errors.Join(replaceFile(blob, data), os.MkdirAll(filepath.Dir(link), 0o755)); err != nil {
		return err
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := filepath.Rel(filepath.Dir(link), blob)
	if err == nil && os.Symlink(target, link) != nil {
		err = os.Rename(blob, link) // Windows lets few users make links
	}
	if err != nil || revision == listed.commit {
		return err
	}
	return replaceFile(c.path("refs", revision), []byte(listed.commit))
}

// replaceFile never leaves half a file under its name.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), "*.incomplete")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Close(), os.Chmod(temporary.Name(), 0o644)); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
