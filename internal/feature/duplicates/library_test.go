package duplicates_test

import (
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

type files = map[string][]byte

func photo(seed uint64) *image.RGBA { return scene.Draw(seed, 384, 256) }

func full(seed uint64) []byte { return specimen.JPEG(photo(seed), 95) }

func small(seed uint64) []byte { return specimen.JPEG(specimen.Scaled(photo(seed), 0.5), 85) }

// library is a collection and its folder.
type library struct {
	*testing.T
	service      *harness.Service
	name, folder string
}

func collect(t *testing.T, s *harness.Service, name string, contents files) library {
	l := library{t, s, name, t.TempDir()}
	l.write(contents)
	l.index()
	return l
}

// write gives all files one time, so that none is the older by chance.
func (l library) write(contents files) {
	for key, data := range contents {
		harness.Write(l, l.folder, key, data)
		harness.Check(l, os.Chtimes(l.path(key), time.Time{}, time.Unix(1_700_000_000, 0)))
	}
}

func (l library) path(key string) string { return filepath.Join(l.folder, key) }

func (l library) index() {
	l.service.Index(l, l.name, tasks.IndexRequest{Source: l.folder, Methods: []string{"cch"}})
}

func (l library) search(request tasks.DuplicatesRequest) tasks.DuplicatesResult {
	l.Helper()
	return harness.Do[tasks.DuplicatesResult](l, l.service, l.name, request)
}

// want searches, and compares the groups with lines such as "a.jpg, b.jpg copy!, c.jpg edited",
// where the keeper comes first and ! marks what is removable. The others' order is left open.
func (l library) want(request tasks.DuplicatesRequest, groups ...string) tasks.DuplicatesResult {
	l.Helper()
	result := l.search(request)
	if got := summary(result); !slices.Equal(got, groups) {
		l.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(groups, "\n\t"))
	}
	return result
}

func summary(result tasks.DuplicatesResult) (groups []string) {
	for _, group := range result.Groups {
		var members []string
		for _, m := range group.Members {
			text := m.Key
			if result.Against != "" {
				text = m.Collection + ":" + text
			}
			if m.Relation != tasks.RelationKeep {
				text += fmt.Sprint(" ", m.Relation)
			}
			if m.Removable {
				text += "!"
			}
			members = append(members, text)
		}
		slices.Sort(members[1:])
		groups = append(groups, strings.Join(members, ", "))
	}
	return groups
}

// members returns all but the keepers, by key.
func members(result tasks.DuplicatesResult) map[string]tasks.Duplicate {
	byKey := map[string]tasks.Duplicate{}
	for _, group := range result.Groups {
		for _, m := range group.Members[1:] {
			byKey[m.Key] = m
		}
	}
	return byKey
}

func removable(result tasks.DuplicatesResult) []string {
	byKey := members(result)
	maps.DeleteFunc(byKey, func(_ string, m tasks.Duplicate) bool { return !m.Removable })
	return slices.Sorted(maps.Keys(byKey))
}

var byDefault tasks.DuplicatesRequest
