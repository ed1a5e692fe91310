package main

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
)

func tenMillion(b *bench) {
	small, n := b.scaled(million, 1000), b.scaled(10*million, 10_000)
	s, work := b.collageSite(n), count(n)+" images"

	server := b.collageSite(small).serveSearches(small)
	ofMillion := rival{"of " + count(small), server.timeByKey()}
	server.stop()
	for _, memory := range []string{"1GiB", "4GiB", "16GiB"} {
		work := fmt.Sprintf("%s under `--memory %s`: ", work, memory)
		server := s.serveSearches(n, "--memory", memory)
		for turn := 0; turn < 3000 && server.cpu() < 12*time.Second; turn++ { // these caches take longer to fill
			server.ask(keyQuery(n-1-turn, n))
		}
		b.slower(work+"API, by key", server.timeByKey(), ofMillion, 2.5)
		if memory == "1GiB" {
			b.underGigabyte(work+"the server's peak memory", server.peak())
		} else {
			b.note(work+"the server's peak memory", humanize.Bytes(server.peak()))
		}
		if memory == "16GiB" {
			server.overlap(work+"exhaustive top 20 kept", func(int) []string { return nil })
		}
		server.stop()
	}
}

func tenMillionFarAway(b *bench) {
	n := b.scaled(10*million, 10_000)
	s, work := b.collageSite(n), count(n)+" images"
	minio := testenv.MinIO(b)
	bucket, proxy := minio.Bucket(b, "store"), minio.Proxy(b)
	b.copyObjects(s.store, bucket)
	distant := b.siteOf(bucket).with(proxy.Env()...).with("NEARSET_MEMORY=1GiB")
	distant.coldStarts(work, n, proxy)
	distant.updateOneFile(work, must(s.resources().Indexes.Of("c").Latest(b.ctx)).Source, proxy)
}

func (b *bench) copyObjects(from, to storage.Bucket) {
	var objects []storage.Object
	for object, err := range from.List(b.ctx, "", "") {
		objects = append(objects, must(object, err))
	}
	check(inParallel(b.ctx, len(objects), func(i int) error {
		data, _, err := storage.ReadAll(b.ctx, from, objects[i].Key, objects[i].Size)
		if err != nil {
			return err
		}
		return storage.WriteAll(b.ctx, to, objects[i].Key, data)
	}))
}

func (s site) coldStarts(work string, n int, proxy *testenv.Proxy) {
	const delay, starts = 30 * time.Millisecond, 9
	proxy.Inject(func(*http.Request) testenv.Fault { return testenv.Delay(delay) })
	defer proxy.Inject(nil)
	var waits []time.Duration
	for turn := range starts {
		began := time.Now()
		server := s.serveSearches(n)
		full(server.ask(keyQuery(turn, n)))
		waits = append(waits, time.Since(began))
		server.stop()
	}
	slices.Sort(waits)
	work = fmt.Sprintf("%s, %s away: from starting `serve` to its first answer, ", work, brief(delay))
	s.sooner(work+"median, wall", waits[starts/2], time.Second)
	s.note(work+"least and most", brief(waits[0])+" to "+brief(waits[starts-1]))
	s.note(work+"requests", count(proxy.Count(http.MethodGet, "/")/starts))
}

func (s site) updateOneFile(work, source string, proxy *testenv.Proxy) {
	const key = "photos/0500/new.jpg"
	harness.Write(s, source, key, must(os.ReadFile(s.wang(1)[0])))
	var written uint64
	proxy.Inject(func(request *http.Request) testenv.Fault {
		written += uint64(max(request.ContentLength, 0))
		return testenv.Pass
	})
	_, spent := s.index(1, "--name", "c", "--key", key)
	proxy.Inject(nil)
	s.print(row{work: work + ": written for one new file", target: "< 1 MB", ours: humanize.Bytes(written), missed: written >= humanize.MByte})
	s.note(work+": indexing that file, wall", brief(spent.wall))
}
