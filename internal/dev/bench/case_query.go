package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/tasks"
)

func oneQuery(b *bench) {
	const million = 1_000_000
	uploads := readAll(b.wang(50))
	for _, size := range []int{million, 100_000, 1000} {
		s, n, target := b.folderSite(b.TempDir()), b.scaled(size, 300), float64(noTarget)
		if size == million {
			target = 4
		}
		s.synthesize("c", n)
		faiss, work := rival{"FAISS", b.peerTime("scan", strconv.Itoa(n))}, "Query "+count(n)+" images"

		began := time.Now()
		server, url := s.start("serving on ", "serve", "--listen", "127.0.0.1:0")
		byKey := func(turn int) tasks.Answer { return b.post(url, must(json.Marshal(keyQuery(turn, n)))) }
		byKey(0)
		ready := time.Since(began)
		b.faster(work+": API, by key", b.steady(server.cpu, func(turn int) { byKey(turn) }).cpu, faiss, target)
		b.faster(work+": API, by upload", b.steady(server.cpu, func(turn int) { b.post(url, uploads[turn%len(uploads)]) }).cpu, faiss, target)
		if size == million {
			kept, wanted := s.overlap(n, byKey)
			b.share(work+": exhaustive top 20 kept", kept, wanted, 98)
			b.sooner(work+": from starting `serve` to its first answer, wall", ready, 5*time.Second)
			b.underGigabyte(work+": the server's peak memory", server.peak())
		}
		server.stop()

		c := s.cluster(1)
		enqueue := func(turn int) { full(must(c.client.Search(b.ctx, "c", keyQuery(turn, n)))) }
		enqueue(0)
		b.faster(work+": queue, worker and Redis", b.steady(func() time.Duration { return c.workers[0].cpu() + b.redisCPU(c.redis) }, enqueue).cpu, faiss, noTarget)
		c.stop()

		b.note(work+": CLI, loading the index", brief(b.best(func() cost {
			answer, spent := nearset[tasks.Answer](s, "query", "c", "--key", keyOf(0))
			full(answer)
			return spent
		}).cpu))
	}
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

func (b *bench) post(server string, body []byte) tasks.Answer {
	return full(postJSON[tasks.Answer](b, server+"/v1/collections/c/search", body))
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

// overlap holds answers against what Compare with every image, and then Rerank, give.
func (s site) overlap(n int, answer func(turn int) tasks.Answer) (kept, wanted int) {
	h := s.resources()
	snapshot := must(h.Indexes.Of("c").Snapshot(s.ctx))
	ranker := rank.New(snapshot, must(measure.Choose(s.ctx, snapshot.Index(), snapshot.Manifest, "", nil)), h.Budget)
	for turn := range 25 {
		own, others := rowOf(turn, n), make([]int, 0, n)
		for row := range n {
			if row != own {
				others = append(others, row)
			}
		}
		query := must(ranker.Queries(s.ctx, []int{own}))[0]
		hits := must(ranker.Score(s.ctx, query, others))
		check(ranker.Sort(s.ctx, query, hits))
		check(ranker.Rerank(s.ctx, query, hits))
		matches := answer(turn).Matches
		for _, hit := range hits[:tasks.DefaultK] {
			wanted++
			if slices.ContainsFunc(matches, func(m tasks.Match) bool { return m.Key == keyOf(hit.Row) }) {
				kept++
			}
		}
	}
	return kept, wanted
}
