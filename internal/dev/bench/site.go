package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// site is a store, and the whole environment of the nearset processes that use it.
type site struct {
	*bench
	store storage.Bucket
	env   []string
}

// folderSite keeps its store in a folder, and gives each process one thread.
func (b *bench) folderSite(folder string) site {
	return b.siteOf(must(storage.Create(must(storage.ParseLocation(folder))))).with("NEARSET_THREADS=1")
}

// bucketSite keeps its store in a bucket, and gives each process one thread.
func (b *bench) bucketSite(server *testenv.S3, bucket string) site {
	server.Setenv(b)
	return b.siteOf(server.Bucket(b, bucket)).with(server.Env()...).with("NEARSET_THREADS=1")
}

func (b *bench) siteOf(store storage.Bucket) site {
	return site{b, store, []string{"HOME=" + b.folder, "NEARSET_STORE=" + store.Location().String()}}
}

// with adds NAME=value settings, which overrule earlier ones.
func (s site) with(settings ...string) site {
	s.env = slices.Concat(s.env, settings)
	return s
}

func (s site) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx, s.binary, args...)
	command.Env = s.env
	return command
}

// nearset runs a command to its end, and reads its JSON.
func nearset[Result any](s site, args ...string) (result Result, spent cost) {
	output, spent := execute(s.command(append(args, "--json")...))
	check(json.Unmarshal(output, &result))
	return result, spent
}

// index runs an index command that must sign exactly so many images.
func (s site) index(images int, args ...string) (tasks.IndexResult, cost) {
	result, spent := nearset[tasks.IndexResult](s, append([]string{"index"}, args...)...)
	require(result.Indexed == images && result.Skipped == 0, "wanted %d images indexed, and got %+v", images, result)
	return result, spent
}

// daemon is a nearset process that runs until it is stopped, or its case ends.
type daemon struct {
	processID
	stop func()
}

// start waits for the line of the process's log that has greeting, and returns what follows it.
func (s site) start(greeting string, args ...string) (daemon, string) {
	command := s.command(args...)
	log := bufio.NewReader(must(command.StderrPipe()))
	check(command.Start())
	d := daemon{processID(command.Process.Pid), sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})}
	s.Cleanup(d.stop)
	for said := ""; ; {
		line, err := log.ReadString('\n')
		said += line
		require(err == nil, "nearset %s ended: %s", args[0], said)
		if _, rest, greeted := strings.Cut(line, greeting); greeted {
			go relayTrouble(log)
			return d, strings.TrimSpace(rest)
		}
	}
}

func relayTrouble(log io.Reader) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if !strings.Contains(lines.Text(), "level=INFO") {
			_, _ = os.Stderr.WriteString(lines.Text() + "\n")
		}
	}
}

// cluster is a site with a Redis and worker processes of its own.
type cluster struct {
	site
	redis   *testenv.RedisServer
	client  *tasks.Client
	workers []daemon
}

func (s site) cluster(workers int) cluster {
	redis := testenv.Redis(s)
	c := cluster{site: s.with("NEARSET_REDIS=" + redis.URL), redis: redis}
	c.client = must(tasks.Dial(s.ctx, redis.URL, s.store.Location().String()))
	s.Cleanup(func() { _ = c.client.Close() })
	for range workers {
		worker, _ := c.start("worker started", "worker")
		c.workers = append(c.workers, worker)
	}
	s.await("the workers", func() bool { return must(c.client.Workers()) == workers })
	return c
}

func (c cluster) stop() {
	for _, worker := range c.workers {
		worker.stop()
	}
}
