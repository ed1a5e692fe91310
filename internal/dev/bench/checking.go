package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

// collect indexes some files as a new collection. The i-th has the key keyOf(i).
func (s site) collect(name, method string, files [][]byte) {
	folder := s.TempDir()
	for i, data := range files {
		harness.Write(s, folder, keyOf(i), data)
	}
	s.index(len(files), folder, "--name", name, "--methods", method)
}

// server is a running `nearset serve`.
type server struct {
	site
	daemon
	url string
}

func (s site) serve() server {
	process, url := s.start("serving on ", "serve", "--listen", "127.0.0.1:0")
	return server{s, process, url + "/v1/collections/"}
}

// checked is the answers to some uploads, and the server's mean time for one.
type checked struct {
	results []tasks.CheckResult
	each    time.Duration

	// undecided counts those that resemble an image without a file. Their results are empty.
	undecided int
}

func (s server) checkAll(collection string, uploads [][]byte) (c checked) {
	before := s.cpu()
	c.results = make([]tasks.CheckResult, len(uploads))
	for i, upload := range uploads {
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(s.ctx, http.MethodPost, s.url+collection+"/check", bytes.NewReader(upload))))
		check(err)
		reply := must(io.ReadAll(response.Body))
		check(response.Body.Close())
		if response.StatusCode == http.StatusConflict {
			c.undecided++
			continue
		}
		require(response.StatusCode == http.StatusOK, "the server answered %s", reply)
		check(json.Unmarshal(reply, &c.results[i]))
	}
	c.each = per(s.cpu()-before, len(uploads))
	return c
}

// found reports whether an upload was seen as the image with a key.
func (c checked) found(upload int, key string) bool {
	return slices.ContainsFunc(c.results[upload].Matches, func(m tasks.CheckMatch) bool {
		return m.Key == key && m.Relation.Within(tasks.RelationEdited)
	})
}

func (c checked) seen() (count int) {
	for _, result := range c.results {
		if result.Seen {
			count++
		}
	}
	return count
}

// printFalselySeen takes the check of uploads that are all new, and lists those that were seen on the standard error.
func (b *bench) printFalselySeen(work string, c checked) {
	for i, result := range c.results {
		if result.Seen {
			fmt.Fprintln(os.Stderr, "seen: upload", i, "as", result.Matches[0].Key, result.Matches[0].Differences)
		}
	}
	wrong, figures := c.seen(), brief(c.each)+" each"
	if c.undecided > 0 {
		figures += fmt.Sprintf("; %d more were aligned with an image that has no file", c.undecided)
	}
	b.print(row{
		work: work, target: "≤ 1 in 1,000 seen", missed: 1000*wrong > len(c.results),
		ours: fmt.Sprintf("%d of %s seen; %s", wrong, count(len(c.results)), figures),
	})
}

// grouping is a result of duplicates, and the truth to hold it against.
type grouping struct {
	tasks.DuplicatesResult
	originalOf map[string]string // the key of each copy's
}

// found returns the copies that are in a group with their originals.
func (g grouping) found() map[string]bool {
	found := map[string]bool{}
	for _, group := range g.Groups {
		for _, key := range group.Keys {
			if original, isCopy := g.originalOf[key]; isCopy && slices.Contains(group.Keys, original) {
				found[key] = true
			}
		}
	}
	return found
}

// printGrouping also lists the false pairs on the standard error.
func (b *bench) printGrouping(work string, g grouping, spent time.Duration) {
	pairs, wrong := 0, 0
	for _, group := range g.Groups {
		keeper := group.Keys[0]
		for _, member := range group.Members[1:] {
			pairs++
			if g.originalOf[member.Key] != keeper && g.originalOf[keeper] != member.Key {
				fmt.Fprintln(os.Stderr, "paired:", keeper, member.Key, member.Differences)
				wrong++
			}
		}
	}
	b.print(row{
		work: work, target: "≤ 1 in 200 false", missed: 200*wrong > pairs,
		ours: fmt.Sprintf("%s; %s of %s copies found; %d of %s pairs false", brief(spent), count(len(g.found())), count(len(g.originalOf)), wrong, count(pairs)),
	})
}

// plantedCopies is the truth about n images that follow isCopy.
func plantedCopies(n int) map[string]string {
	originalOf := map[string]string{}
	for i := copyEvery - 1; i < n; i += copyEvery {
		originalOf[keyOf(i)] = keyOf(i - 1)
	}
	return originalOf
}

// drawAll returns the files from ≤ i < to.
func drawAll(from, to int, file func(i int) []byte) (files [][]byte) {
	for i := from; i < to; i++ {
		files = append(files, file(i))
	}
	return files
}
