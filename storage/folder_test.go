//go:build unix

package storage_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
)

// enterFolder makes an empty folder the working directory, and opens it.
func enterFolder(t testing.TB) storage.Bucket {
	t.Chdir(t.TempDir())
	return open(t, ".")
}

func wantNames(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob("*"); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestOnlyFilesInsideTheFolderAreObjects(t *testing.T) {
	outside, b := open(t, t.TempDir()), enterFolder(t)
	fill(t, outside, "secret")
	fill(t, b, "dir/file")
	for link, target := range map[string]string{
		"relative": "dir/file",
		"absolute": filepath.Join(b.Location().Path, "dir/file"),
		"leak":     filepath.Join(outside.Location().Path, "secret"),
		"climb":    filepath.Join("..", filepath.Base(outside.Location().Path), "secret"),
		"door":     outside.Location().Path,
		"dangling": "nowhere",
		"self":     "self",
		"dir/up":   "..",
	} {
		check(t, os.Symlink(target, link))
	}
	check(t, syscall.Mkfifo("pipe", 0o600))

	wantKeys(t, b, "", "", "absolute", "climb", "dangling", "dir/file", "dir/up", "door", "leak", "relative", "self")
	for _, key := range []string{"absolute", "relative", "leak", "climb", "door", "dangling", "self"} {
		_, _, err := storage.ReadAll(t.Context(), b, key, 100)
		wantError(t, err, storage.ErrLink)
		_, failures := readRanges(t, b, []storage.Range{{Key: key, Length: 1}})
		wantError(t, failures[0], storage.ErrLink)
		wantKeys(t, b, key+"/", "")
	}
	for _, key := range []string{"door/secret", "pipe", "pipe/x", "/dir/file"} {
		wantAbsent(t, b, key)
		_, failures := readRanges(t, b, []storage.Range{{Key: key, Length: 1}})
		wantError(t, failures[0], storage.ErrNotFound)
		wantKeys(t, b, key+"/", "")
		check(t, b.Delete(t.Context(), key))
	}
	wantError(t, storage.WriteAll(t.Context(), b, "door/secret", nil), nil)
	wantContent(t, outside, "secret", "secret")
	wantError(t, storage.Check(t.Context(), open(t, "pipe")), storage.ErrNoBucket)

	if _, ok := parse(t, "door/new").Within(b.Location()); ok {
		t.Error("a location behind a link counts as inside")
	}
	_, err := storage.ParseLocation("dangling/new")
	wantError(t, err, nil, "dangling")
}

func TestVersionSeesThroughAPreservedTime(t *testing.T) {
	b := enterFolder(t)
	replace := func(content string) string {
		check(t, os.WriteFile("next", []byte(content), 0o600))
		check(t, os.Chtimes("next", time.Time{}, time.Unix(1e9, 0)))
		check(t, os.Rename("next", "key"))
		return wantContent(t, b, "key", content).Version
	}
	if replace("one") == replace("two") {
		t.Error("the version stayed the same")
	}
}

func TestVanishedFolderIsNeverEmpty(t *testing.T) {
	path := t.TempDir()
	b := open(t, path)
	fill(t, b, "a/1", "b/2")
	var last error
	for _, last = range b.List(t.Context(), "", "") {
		check(t, os.RemoveAll(path))
	}
	wantError(t, last, storage.ErrNoBucket)
	wantError(t, storage.Check(t.Context(), b), storage.ErrNoBucket, "check the path")
	_, err := b.Stat(t.Context(), "a/1")
	wantError(t, err, storage.ErrNoBucket)
}

func TestAListingNamesAnUnreadableSubfolderAndGoesOn(t *testing.T) {
	if testenv.RanUnprivileged(t) {
		return
	}
	b := enterFolder(t)
	fill(t, b, "a", "locked/b", "z")
	check(t, os.Chmod("locked", 0))
	defer func() { check(t, os.Chmod("locked", 0o700)) }()
	_, err := keysOf(b.List(t.Context(), "", ""))
	wantError(t, err, storage.ErrDenied, `"locked"`)

	var seen []string
	for object, err := range b.List(t.Context(), "", "") {
		if unreadable, ok := errors.AsType[*storage.FolderError](err); ok {
			object.Key = unreadable.Prefix
		}
		seen = append(seen, object.Key)
	}
	if fmt.Sprint(seen) != "[a locked/ z]" {
		t.Errorf("listed %q", seen)
	}
}

func TestContentSurvivesARenameAndAChangeOfMode(t *testing.T) {
	b := enterFolder(t)
	fill(t, b, "old")
	before := wantContent(t, b, "old", "old")
	check(t, os.Rename("old", `.\new`))
	check(t, os.Chmod(`.\new`, 0o444))
	check(t, os.Link(`.\new`, "link"))
	if after := wantContent(t, b, `.\new`, "old"); after.Content != before.Content || after.Access == before.Access {
		t.Errorf("%+v became %+v", before, after)
	}
	if link := identify(t, b, "link"); link.Links != 2 || !link.SameFile(identify(t, b, `.\new`)) {
		t.Errorf("a hard link is %+v", link)
	}
}

func TestMoveBetweenDisksKeepsTheFile(t *testing.T) {
	other, err := os.MkdirTemp("/dev/shm", "nearset-test-")
	if err != nil {
		t.Skip("needs a second file system")
	}
	t.Cleanup(func() { check(t, os.RemoveAll(other)) })
	from, to := enterFolder(t), open(t, other)
	fill(t, from, "a", "b")
	check(t, os.Chtimes("a", time.Time{}, time.Unix(1e9, 0)))
	check(t, storage.Move(t.Context(), from, "a", to, "x/a"))
	wantError(t, storage.Move(t.Context(), from, "b", to, "x/a"), storage.ErrExists)
	if moved := wantContent(t, to, "x/a", "a"); moved.Modified.Unix() != 1e9 {
		t.Errorf("it was modified at %v", moved.Modified)
	}
	wantNames(t, "b")
}

// noSpace makes a copy fail as it does on a full disk.
type noSpace struct{ io.Seeker }

func (noSpace) Read([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestFullDiskKeepsTheOldObject(t *testing.T) {
	b := enterFolder(t)
	fill(t, b, "key")
	wantError(t, b.Put(t.Context(), "key", noSpace{strings.NewReader("new")}, 3), storage.ErrFull)
	wantContent(t, b, "key", "key")
	wantNames(t, "key")
}

func TestPruningDoesNotRacePut(t *testing.T) {
	b := enterFolder(t)
	var writers errgroup.Group
	for i := range 8 {
		writers.Go(func() (err error) {
			key := fmt.Sprint("a/b/c/", i)
			for round := 0; round < 50 && err == nil; round++ {
				if err = storage.WriteAll(t.Context(), b, key, nil); err == nil {
					_, err = b.Stat(t.Context(), key)
				}
				if err == nil {
					err = b.Delete(t.Context(), key)
				}
			}
			return err
		})
	}
	check(t, writers.Wait())
	wantNames(t)
}

func TestUnfinishedFilesAreHiddenAndLaterCleared(t *testing.T) {
	const fresh, abandoned = ".nearset-unfinished-fresh", ".nearset-unfinished-old"
	b := enterFolder(t)
	check(t, os.WriteFile(fresh, nil, 0o600))
	check(t, os.WriteFile(abandoned, nil, 0o600))
	check(t, os.Chtimes(abandoned, time.Time{}, time.Unix(1e9, 0)))
	wantKeys(t, b, "", "")
	_, err := storage.Create(b.Location())
	check(t, err)
	wantNames(t, fresh)
}

func TestReadURLReadsFilesAndPipes(t *testing.T) {
	fill(t, enterFolder(t), "file")
	check(t, syscall.Mkfifo("pipe", 0o600))
	var writer errgroup.Group
	for _, name := range []string{"file", "pipe"} {
		for limit, kind := range map[int64]error{3: storage.ErrTooLarge, 4: nil} {
			if name == "pipe" {
				writer.Go(func() error { return os.WriteFile(name, []byte(name), 0) })
			}
			got, err := storage.ReadURL(t.Context(), name, limit)
			if kind != nil {
				wantError(t, err, kind, name)
			} else if string(got) != name {
				t.Errorf("read %q from %s, error %v", got, name, err)
			}
			check(t, writer.Wait())
		}
	}
	_, err := storage.ReadURL(t.Context(), "absent", roomy)
	wantError(t, err, storage.ErrNotFound, "absent")
}

func BenchmarkListFolder(b *testing.B) {
	const files = 100_000
	bucket := enterFolder(b)
	for i := range files {
		check(b, os.MkdirAll(fmt.Sprint(i%100), 0o700))
		check(b, os.WriteFile(fmt.Sprint(i%100, "/", i), nil, 0o600))
	}
	for b.Loop() {
		if keys, err := keysOf(bucket.List(b.Context(), "", "")); len(keys) != files {
			b.Fatalf("listed %d files, error %v", len(keys), err)
		}
	}
}
