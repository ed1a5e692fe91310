package storage_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
)

// An opener returns the bucket at a path on one disk or server.
type opener func(t *testing.T, path string) storage.Bucket

func TestFolderConforms(t *testing.T) {
	top := t.TempDir()
	conform(t, func(t *testing.T, path string) storage.Bucket {
		b, err := storage.Create(parse(t, filepath.Join(top, path)))
		check(t, err)
		return b
	})
}

func TestMinIOConforms(t *testing.T) { conformS3(t, testenv.MinIO(t)) }

func TestSeaweedFSConforms(t *testing.T) {
	if testing.Short() {
		t.Skip("SeaweedFS is slow to start")
	}
	conformS3(t, testenv.SeaweedFS(t))
}

func conformS3(t *testing.T, server *testenv.S3) {
	conform(t, func(t *testing.T, path string) storage.Bucket { return server.Bucket(t, "suite/"+path) })
	t.Run("markers", func(t *testing.T) { testFolderMarkers(t, server) })
	t.Run("settings", func(t *testing.T) { testWrongSettings(t, server) })
	t.Run("faults", func(t *testing.T) { testFaults(t, server) })
}

func conform(t *testing.T, at opener) {
	for name, test := range map[string]func(*testing.T, storage.Bucket){
		"lifecycle": testLifecycle,
		"odd-keys":  testOddKeys,
		"order":     testOrder,
		"pages":     testPages,
		"cancel":    testCancel,
		"sizes":     testSizes,
		"atomic":    testAtomicPut,
		"ranges":    testRanges,
		"batch":     testManyRanges,
		"sweep":     testDeleteAll,
	} {
		t.Run(name, func(t *testing.T) { test(t, at(t, name)) })
	}
	t.Run("identity", func(t *testing.T) { testIdentity(t, at) })
	t.Run("move", func(t *testing.T) { testMove(t, at) })
	t.Run("confined", func(t *testing.T) { testConfined(t, at) })
}

func testLifecycle(t *testing.T, b storage.Bucket) {
	ctx := t.Context()
	check(t, storage.Check(ctx, b))
	wantKeys(t, b, "", "")
	wantKeys(t, b, "absent/", "")

	check(t, storage.WriteAll(ctx, b, "a/b", []byte("one")))
	first := wantContent(t, b, "a/b", "one")
	check(t, storage.WriteAll(ctx, b, "a/b", []byte("two")))
	second := wantContent(t, b, "a/b", "two")
	if first.Version == second.Version || time.Since(second.Modified).Abs() > time.Hour {
		t.Errorf("%+v was replaced by %+v", first, second)
	}

	for _, key := range []string{"a", "a/", "a/b/c", ""} {
		wantAbsent(t, b, key)
	}
	check(t, b.Delete(ctx, "a"))
	wantKeys(t, b, "", "", "a/b")
	for range 2 {
		check(t, b.Delete(ctx, "a/b"))
	}
	wantAbsent(t, b, "a/b")
	wantKeys(t, b, "", "")
}

func wantAbsent(t *testing.T, b storage.Bucket, key string) {
	t.Helper()
	_, err := b.Stat(t.Context(), key)
	wantError(t, err, storage.ErrNotFound)
	_, _, err = b.Open(t.Context(), key)
	wantError(t, err, storage.ErrNotFound)
}

func testOddKeys(t *testing.T, b storage.Bucket) {
	keys := []string{
		"a b.jpg", "a+b.jpg", "a%20b.jpg", "100%.jpg", "#1?x=y&z.jpg", `"it's" <b>.jpg`, "two\nlines.jpg", " edges ",
		"caf\u00e9.jpg", "cafe\u0301.jpg", "🌄/🐟.jpg", "Case.jpg", "case.jpg", ".hidden", "..dots", "a+b c%/d.jpg",
	}
	fill(t, b, keys...)
	slices.Sort(keys)
	wantKeys(t, b, "", "", keys...)
	for i, key := range keys {
		wantKeys(t, b, "", key, keys[i+1:]...)
	}
	for listed, err := range b.List(t.Context(), "", "") {
		check(t, err)
		stat, err := b.Stat(t.Context(), listed.Key)
		check(t, err)
		for _, other := range []storage.Object{stat, wantContent(t, b, listed.Key, listed.Key)} {
			if other.Key != listed.Key || other.Size != listed.Size || other.Version != listed.Version || other.Content != listed.Content || other.Version == "" {
				t.Errorf("listed %+v, but found %+v", listed, other)
			}
		}
	}
}

func testOrder(t *testing.T, b storage.Bucket) {
	keys := []string{"A.jpg", "a b/c.jpg", "a-b/c.jpg", "a.jpg", "a/b.jpg", "a/b/c.jpg", "a/b0.jpg", "a0.jpg", "b/a/a.jpg", "é.jpg"}
	fill(t, b, keys...)
	for _, prefix := range []string{"", "a", "a/", "a/b", "a/b/", "a.jpg", "a.jpg/", "b/a/a", "c"} {
		for _, after := range append([]string{"", "a", "a/", "a/b", "a/c", "b", "ü"}, keys...) {
			want := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !strings.HasPrefix(key, prefix) || key <= after })
			wantKeys(t, b, prefix, after, want...)
		}
	}
}

// pagesOfKeys returns more keys than one S3 answer holds, with folders about the page's end.
func pagesOfKeys() (keys []string) {
	for i := range 1000 {
		keys = append(keys, fmt.Sprintf("%03d.jpg", i))
		if i >= 981 {
			keys = append(keys, fmt.Sprintf("%03d/a.jpg", i))
		}
	}
	return keys
}

func testPages(t *testing.T, b storage.Bucket) {
	if testing.Short() {
		t.Skip("writes many objects")
	}
	keys := pagesOfKeys()
	fill(t, b, keys...)
	wantKeys(t, b, "", "", keys...)
	wantKeys(t, b, "", keys[4], keys[5:]...)
}

func testCancel(t *testing.T, b storage.Bucket) {
	fill(t, b, "a", "b", "c")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for range b.List(ctx, "", "") {
		break // a further yield would panic
	}
	var last error
	for _, last = range b.List(ctx, "", "") {
		cancel()
	}
	wantError(t, last, context.Canceled)

	_, err := keysOf(b.List(ctx, "", ""))
	wantError(t, err, context.Canceled)
	_, _, err = storage.ReadAll(ctx, b, "a", roomy)
	wantError(t, err, context.Canceled)
	wantError(t, storage.WriteAll(ctx, b, "d", nil), context.Canceled)
	wantError(t, b.Delete(ctx, "a"), context.Canceled)
	wantKeys(t, b, "", "", "a", "b", "c")
}

func testSizes(t *testing.T, b storage.Bucket) {
	ctx := t.Context()
	for _, content := range []string{"", strings.Repeat("seventeen bytes. ", 1<<20), "12345"} {
		check(t, storage.WriteAll(ctx, b, "key", []byte(content)))
		wantContent(t, b, "key", content)
	}
	for _, wrong := range []int64{-1, 2, 4} {
		wantError(t, b.Put(ctx, "key", strings.NewReader("abc"), wrong), nil, "announced")
	}
	_, _, err := storage.ReadAll(ctx, b, "key", 5)
	check(t, err)
	_, object, err := storage.ReadAll(ctx, b, "key", 4)
	wantError(t, err, storage.ErrTooLarge)
	if object.Size != 5 {
		t.Errorf("the refused object is described as %+v", object)
	}
}

func testRanges(t *testing.T, b storage.Bucket) {
	const content = "0123456789"
	fill(t, b, content)
	for _, r := range [][2]int64{{0, 1}, {0, 10}, {3, 4}, {9, 1}, {4, 0}} {
		got, err := storage.ReadRange(t.Context(), b, content, r[0], r[1])
		if err != nil || string(got) != content[r[0]:r[0]+r[1]] {
			t.Errorf("range %v gave %q, error %v", r, got, err)
		}
	}
	for _, r := range [][2]int64{{0, 11}, {8, 3}, {10, 1}, {50, 5}, {-1, 2}, {1, 1 << 50}} {
		_, err := storage.ReadRange(t.Context(), b, content, r[0], r[1])
		wantError(t, err, storage.ErrRange)
	}
	_, err := storage.ReadRange(t.Context(), b, "absent", 0, 1)
	wantError(t, err, storage.ErrNotFound)
}

// readRanges returns each range's text or error.
func readRanges(t *testing.T, b storage.Bucket, ranges []storage.Range) ([]string, []error) {
	texts, failures := make([]string, len(ranges)), make([]error, len(ranges))
	check(t, storage.ReadRanges(t.Context(), b, ranges, func(i int, data []byte, err error) error {
		texts[i], failures[i] = string(data), err
		return nil
	}))
	return texts, failures
}

func testManyRanges(t *testing.T, b storage.Bucket) {
	random := rand.New(rand.NewPCG(1, 1))
	contents := map[string]string{}
	var ranges []storage.Range
	for _, key := range []string{"a/one", "a/two", "b/c/one", "one"} {
		content := make([]byte, 300_000)
		for i := range content {
			content[i] = byte(random.Uint32())
		}
		contents[key] = string(content)
		check(t, storage.WriteAll(t.Context(), b, key, content))
		// These overlap, touch, lie apart and go back.
		for offset := int64(500); offset < 200_000; offset += []int64{-20, 0, 5, 30, 700, 9000, 70_000}[random.IntN(7)] / (1 + random.Int64N(2)*9) {
			ranges = append(ranges, storage.Range{Key: key, Offset: offset, Length: random.Int64N(60)})
		}
	}
	texts, failures := readRanges(t, b, ranges)
	for i, r := range ranges {
		if failures[i] != nil || texts[i] != contents[r.Key][r.Offset:][:r.Length] {
			t.Fatalf("%+v gave %q, error %v", r, texts[i], failures[i])
		}
	}

	bad := []storage.Range{{Key: "a/none", Length: 1}, {Key: "none/one", Length: 1}, {Key: "one", Offset: 299_999, Length: 2}, {Key: "a/one", Offset: -1, Length: 2}, {Key: "a/two", Length: 1}}
	_, failures = readRanges(t, b, bad)
	for i, want := range []error{storage.ErrNotFound, storage.ErrNotFound, storage.ErrRange, storage.ErrRange, nil} {
		if !errors.Is(failures[i], want) {
			t.Errorf("%+v gave the error %v", bad[i], failures[i])
		}
	}
	wantError(t, storage.ReadRanges(t.Context(), b, bad[:1], func(_ int, _ []byte, err error) error { return err }), storage.ErrNotFound)
}

func identify(t *testing.T, b storage.Bucket, key string) storage.Identity {
	t.Helper()
	identity, err := b.Identify(t.Context(), key)
	check(t, err)
	return identity
}

func testIdentity(t *testing.T, at opener) {
	outer, inner := at(t, "identity"), at(t, "identity/inner")
	fill(t, inner, "a")
	check(t, storage.WriteAll(t.Context(), outer, "a", []byte("a")))
	if a := identify(t, inner, "a"); !a.SameFile(identify(t, outer, "inner/a")) || a.SameFile(identify(t, outer, "a")) || a.Links != 1 {
		t.Errorf("%+v must be inner/a, and not its copy", a)
	}
}

func testMove(t *testing.T, at opener) {
	from, to := at(t, "move/from"), at(t, "move/to")
	const key = "a b+%/é.jpg"
	fill(t, from, key, "second")
	check(t, storage.Move(t.Context(), from, key, to, "deep/"+key))
	wantError(t, storage.Move(t.Context(), from, "second", to, "deep/"+key), storage.ErrExists)
	wantError(t, storage.Move(t.Context(), from, "second", from, "second"), storage.ErrExists)
	wantError(t, storage.Move(t.Context(), from, key, to, "other"), storage.ErrNotFound)
	wantError(t, storage.Move(t.Context(), from, "second", to, "../out"), storage.ErrDenied)
	wantKeys(t, from, "", "", "second")
	wantKeys(t, to, "", "", "deep/"+key)
	wantContent(t, to, "deep/"+key, key)
}

func testAtomicPut(t *testing.T, b storage.Bucket) {
	contents := []string{strings.Repeat("a", 100_000), strings.Repeat("b", 70_000)}
	check(t, storage.WriteAll(t.Context(), b, "key", []byte(contents[0])))
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for i := 0; i < 20 && err == nil; i++ {
			err = storage.WriteAll(t.Context(), b, "key", []byte(contents[i%2]))
		}
		return err
	})
	for range 20 {
		got, _, err := storage.ReadAll(t.Context(), b, "key", roomy)
		if err != nil || !slices.Contains(contents, string(got)) {
			t.Errorf("read a torn object of %d bytes, error %v", len(got), err)
		}
		wantKeys(t, b, "", "", "key")
	}
	check(t, writer.Wait())
}

func testDeleteAll(t *testing.T, b storage.Bucket) {
	fill(t, b, "job/1/a", "job/1/b/c", "job/10/a")
	wantError(t, storage.DeleteAll(t.Context(), b, ""), nil)
	for range 2 {
		check(t, storage.DeleteAll(t.Context(), b, "job/1/"))
	}
	wantKeys(t, b, "", "", "job/10/a")
}

func testConfined(t *testing.T, at opener) {
	inside, sibling := at(t, "photos"), at(t, "photos-private")
	fill(t, inside, "a/b")
	fill(t, sibling, "secret")
	wantKeys(t, inside, "", "", "a/b")
	wantKeys(t, inside, "../", "")
	for _, key := range []string{"../photos-private/secret", "a/../../photos-private/secret", `..\photos-private\secret`, "./a/b"} {
		wantAbsent(t, inside, key)
		wantError(t, storage.WriteAll(t.Context(), inside, key, nil), storage.ErrDenied)
		check(t, inside.Delete(t.Context(), key))
	}
	wantContent(t, sibling, "secret", "secret")
}
