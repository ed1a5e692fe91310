//go:build linux

package faults

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/storage"
)

// indexed returns a shell whose store has the collection, made of count pictures in source.
func indexed(t *testing.T, store string, count int) (sh shell, source string) {
	sh, source = onFolder(t, store), harness.Pictures(t, count)
	sh.run("index", source, "--name", collection, "--methods", "cch").succeeds()
	return sh, source
}

func (s shell) query() *subprocess { return s.run("query", collection, "--key", harness.Key(0)) }

func (s shell) reindex() *subprocess { return s.run("index", "--name", collection) }

func (s shell) stillAnswers(want string) {
	s.t.Helper()
	if got := s.query().succeeds(); got != want {
		s.t.Fatalf("the answer was\n%s\nand is\n%s", want, got)
	}
}

func glob(t *testing.T, parts ...string) []string {
	paths, _ := filepath.Glob(filepath.Join(parts...))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %v", parts)
	}
	return paths
}

func rewrite(t *testing.T, path string, change func([]byte) []byte) {
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, change(data), 0o644))
}

func TestDamageIsNamedAndRepaired(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"flipped": func(data []byte) []byte { data[len(data)/2] ^= 1; return data },
		"cut":     func(data []byte) []byte { return data[:len(data)/2] },
		"longer":  func(data []byte) []byte { return append(data, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			store := t.TempDir()
			sh, _ := indexed(t, store, 5)
			want := sh.query().succeeds()
			for _, folder := range []string{"data", "manifests"} {
				var names []string
				for _, path := range glob(t, store, "indexes", collection, folder, "*") {
					rewrite(t, path, damage)
					names = append(names, filepath.Base(path))
				}
				sh.query().fails("indexes/c/"+folder+"/", "is damaged", "reindex")
				// A layer's damaged table hides the objects that it lists, and they are replaced with it.
				repaired := sh.reindex().succeeds()
				if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(repaired, "repaired indexes/c/"+folder+"/"+name) }) {
					t.Errorf("no damaged object is named in %q", repaired)
				}
				sh.stillAnswers(want)
			}
		})
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"collections/c.json", "indexes/c/manifests/*"} {
		store := t.TempDir()
		sh, source := indexed(t, store, 3)
		newer := glob(t, store, pattern)[0]
		rewrite(t, newer, func([]byte) []byte { return []byte(`{"format": 3, "sha256": {"of": "another shape"}}`) })
		refusal := []string{strings.TrimPrefix(newer, store+"/") + " is in format 3", "upgrade nearset"}
		bucket, err := storage.Open(storage.Location{Path: store})
		check(t, err)
		contents := func() map[string][]byte {
			objects := readAll(t, bucket, "")
			maps.DeleteFunc(objects, func(key string, _ []byte) bool {
				return strings.HasPrefix(key, "jobs/") || strings.HasPrefix(key, "kinds/")
			})
			return objects
		}
		before, image := contents(), filepath.Join(source, harness.Key(0))

		commands := [][]string{
			{"index", "--name", collection},
			{"index", source, "--name", collection, "--full", "--methods", "tnm"},
			{"serve", source, "--name", collection, "--methods", "tnm", "--listen", "127.0.0.1:0"},
			{"collections", "delete", collection},
		}
		// Readers need only the manifest.
		if pattern != "collections/c.json" {
			commands = append(commands, [][]string{
				{"query", collection, image}, {"compare", image, image, "--in", collection}, {"describe", image, "--in", collection},
				{"skipped", collection}, {"matrix", collection}, {"duplicates", collection}, {"eval", collection},
			}...)
		}
		for _, command := range commands {
			sh.run(command...).fails(refusal...)
		}
		wantPhrases(t, sh.run("collections").succeeds(), refusal...)
		wantPhrases(t, sh.run("collections", "show", collection).succeeds(), refusal...)
		api := sh.run("serve", "--listen", "127.0.0.1:0", "--sources", source).serving()
		for _, method := range []string{http.MethodPut, http.MethodDelete} {
			_, answer := api.ask(method, "/v1/collections/c", `{"source": "`+source+`", "methods": ["tnm"]}`)
			wantPhrases(t, answer, refusal...)
		}
		if !maps.EqualFunc(contents(), before, bytes.Equal) {
			t.Errorf("with %s in a newer format, the store was changed", pattern)
		}
	}
}

func TestAFullDiskCostsNoIndex(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=2m"); err != nil {
		t.Skipf("it takes root to mount a small disk: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	sh, source := indexed(t, filepath.Join(disk, "store"), 3)
	want := sh.query().succeeds()
	for i := 3; i < 70; i++ {
		harness.Write(t, source, harness.Key(i), harness.Picture(i))
	}

	// This leaves room for the job's record and little else.
	filler := filepath.Join(disk, "filler")
	fill := func() {
		var room syscall.Statfs_t
		check(t, syscall.Statfs(disk, &room))
		check(t, os.WriteFile(filler, make([]byte, (int64(room.Bavail)-3)*room.Bsize), 0o644))
	}
	retry := func() {
		check(t, os.Remove(filler))
		var listed struct{ Jobs []struct{ ID, State string } }
		until(t, "the job has failed", func() bool {
			check(t, json.Unmarshal([]byte(sh.run("jobs", "--json").succeeds()), &listed))
			return listed.Jobs[0].State == "failed"
		})
		sh.run("jobs", "retry", listed.Jobs[0].ID).succeeds()
	}
	fill()
	sh.reindex().fails("no space left")
	sh.stillAnswers(want)
	retry()
	roomy := onFolder(t, t.TempDir())
	roomy.run("index", source, "--name", collection, "--methods", "cch").succeeds()
	sh.stillAnswers(roomy.query().succeeds())

	fill()
	sh.run("matrix", collection).fails("no space left")
	retry()
	roomy.run("matrix", collection).succeeds()
	matrixOf := func(s shell) []byte {
		data, err := os.ReadFile(glob(t, strings.TrimPrefix(s.env[0], "NEARSET_STORE="), "results", "*", "matrix.npy")[0])
		check(t, err)
		return data
	}
	if !bytes.Equal(matrixOf(sh), matrixOf(roomy)) {
		t.Error("the matrix is not that of an undisturbed job")
	}
}

func TestAFolderThatCannotBeReadRemovesNothing(t *testing.T) {
	t.Parallel()
	store, source := t.TempDir(), harness.Pictures(t, 20)
	sh := onFolder(t, store)
	check(t, os.Chmod(filepath.Dir(store), 0o755))
	const nobody = 65534
	if os.Geteuid() == 0 {
		check(t, os.Chown(store, nobody, nobody))
	}
	index := func() *subprocess {
		p := prepare(t, sh.env, "index", source, "--name", collection, "--methods", "cch")
		if os.Geteuid() == 0 { // root reads everything
			p.command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		}
		return p.start()
	}
	index().succeeds()
	want := sh.query().succeeds()

	check(t, os.Chmod(source, 0))
	index().fails("access denied")
	check(t, os.Chmod(source, 0o755))

	subfolder := filepath.Dir(filepath.Join(source, harness.Key(2)))
	check(t, os.Chmod(subfolder, 0))
	wantPhrases(t, index().succeeds(), "0 removed", "1 skipped")
	sh.stillAnswers(want)
	check(t, os.Chmod(subfolder, 0o755))

	check(t, os.RemoveAll(source))
	index().fails("no such bucket or folder")
	check(t, os.Mkdir(source, 0o755)) // as a mount point is, without its disk
	index().fails("--allow-removals")
	sh.stillAnswers(want)
}
