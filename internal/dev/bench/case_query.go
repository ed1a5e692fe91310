package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/nearset-search/nearset/tasks"
)

func oneQuery(b *bench) {
	for _, size := range []int{million, 100_000, 25_000, 1000} {
		n := b.scaled(size, 300)
		s, work := b.collageSite(n), "Query "+count(n)+" images"
		server := s.serveSearches(n)
		byKey, byUpload := server.timeByKey(), server.timeByUpload()
		if b.released != "" {
			old := b.releasedSite(n).serveSearches(n)
			target := float64(noTarget)
			if size == million {
				target = 5
			}
			b.faster(work+": API, by key", byKey, rival{"the release", old.timeByKey()}, target)
			b.faster(work+": API, by upload", byUpload, rival{"the release", old.timeByUpload()}, noTarget)
			old.stop()
		} else {
			b.note(work+": API, by key", brief(byKey))
			b.note(work+": API, by upload", brief(byUpload))
		}
		if size == million {
			b.underGigabyte(work+": the server's peak memory", server.peak())
			server.overlap(work+": exhaustive top 20 kept", func(int) []string { return nil })
			server.filters(work)
		}
		server.stop()

		c := s.cluster(1)
		enqueue := func(turn int) { full(must(c.client.Search(b.ctx, "c", keyQuery(turn, n)))) }
		queued := b.warm(func() time.Duration { return c.workers[0].cpu() + b.redisCPU(c.redis) }, enqueue)
		b.note(work+": queue, worker and Redis", brief(queued))
		c.stop()

		b.note(work+": CLI, loading the index", brief(b.best(func() cost {
			answer, spent := nearset[tasks.Answer](s, "query", "c", "--key", keyOf(0))
			full(answer)
			return spent
		}).cpu))
	}
}

// warm returns the mean CPU time of some work, once its caches have filled: that of the first
// span which is not a twentieth quicker than the one before. Some queries cost many times what
// others do, so it takes no best of several runs. No turn comes twice.
func (b *bench) warm(clock func() time.Duration, work func(turn int)) time.Duration {
	const leastTurns = 100
	turn := 0
	meanOver := func(span time.Duration) time.Duration {
		first, before := turn, clock()
		for clock()-before < b.span(span) {
			for range leastTurns {
				work(turn)
				turn++
			}
		}
		return per(clock()-before, turn-first)
	}
	const span = 1500 * time.Millisecond
	for before := meanOver(span); ; {
		mean := meanOver(span)
		if mean > before-before/20 {
			return mean
		}
		before = mean
	}
}

// searchServer serves the collection "c" of so many images.
type searchServer struct {
	*bench
	daemon
	url    string
	images int
}

func (s site) serveSearches(images int, flags ...string) searchServer {
	server, url := s.start("serving on ", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	return searchServer{s.bench, server, url, images}
}

func (s searchServer) ask(query tasks.Query) tasks.Answer {
	return postJSON[tasks.Answer](s.bench, s.url+"/v1/collections/c/search", must(json.Marshal(query)))
}

func (s searchServer) timeByKey() time.Duration {
	return s.warm(s.cpu, func(turn int) { full(s.ask(keyQuery(turn, s.images))) })
}

func (s searchServer) timeByUpload() time.Duration {
	uploads := readAll(s.wang(200))
	return s.warm(s.cpu, func(turn int) {
		full(postJSON[tasks.Answer](s.bench, s.url+"/v1/collections/c/search", uploads[turn%len(uploads)]))
	})
}

// filters gives each query a filter of its own, as a server of many sellers' images would get.
func (s searchServer) filters(work string) {
	for _, oneIn := range []int{3, 10, 100, sizes} {
		where := func(turn int) []string {
			if oneIn == sizes {
				return []string{fmt.Sprint("bytes=", leastSize+turn%sizes)}
			}
			return []string{fmt.Sprint("bytes<", leastSize+sizes/oneIn), fmt.Sprint("width<", collageWidth+1+turn)}
		}
		work := fmt.Sprintf("%s, of which 1 in %s passes a new filter", work, count(oneIn))
		s.overlap(work+": exhaustive top 20 kept", where)
		s.note(work, brief(s.steady(s.cpu, func(turn int) {
			query := keyQuery(turn, s.images)
			query.Where = where(overlapQueries + turn)
			s.ask(query)
		}).cpu))
	}
}

const overlapQueries = 200

// overlap holds answers against the exhaustive ones, both re-ranked.
func (s searchServer) overlap(work string, where func(turn int) []string) {
	kept, wanted := 0, 0
	for turn := range overlapQueries {
		query := keyQuery(turn, s.images)
		query.Where = where(turn)
		matches := s.ask(query).Matches
		query.Exhaustive = true
		for _, exact := range s.ask(query).Matches {
			wanted++
			if slices.ContainsFunc(matches, func(m tasks.Match) bool { return m.Key == exact.Key }) {
				kept++
			}
		}
	}
	s.share(work, kept, wanted, 98)
}

// rowOf spreads successive turns over n rows.
func rowOf(turn, n int) int { return turn * 104_729 % n }

func keyQuery(turn, n int) tasks.Query {
	return tasks.Query{Example: tasks.Example{Key: keyOf(rowOf(turn, n))}}
}

func full(answer tasks.Answer) tasks.Answer {
	require(len(answer.Matches) == tasks.DefaultK, "a query got %d matches: %s", len(answer.Matches), answer.Error)
	return answer
}

func postJSON[Answer any](b *bench, url string, body []byte) (answer Answer) {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(b.ctx, http.MethodPost, url, bytes.NewReader(body))))
	check(err)
	defer response.Body.Close()
	reply := must(io.ReadAll(response.Body))
	require(response.StatusCode == http.StatusOK, "the server answered %s", reply)
	check(json.Unmarshal(reply, &answer))
	return answer
}
