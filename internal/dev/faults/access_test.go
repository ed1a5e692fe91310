//go:build linux

package faults

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/tasks"
)

func TestOnlyLoopbackIsServedWithoutAToken(t *testing.T) {
	t.Parallel()
	// The port is taken, so that not even a faulty guard could listen on it.
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	sh, redis := onFolder(t, t.TempDir()), harness.EmbeddedRedis(t)
	for _, command := range []string{"serve", "worker"} {
		for _, host := range []string{"", "0.0.0.0"} {
			address := fmt.Sprint(host, ":", taken.Addr().(*net.TCPAddr).Port)
			sh.run(command, "--redis", redis, "--listen", address).fails("others could reach "+address, "NEARSET_TOKEN")
		}
	}
}

// secretsStaySecret runs jobs that succeed and fail, and commands with wrong
// settings, and then searches all that was said, sent to Redis or stored.
func secretsStaySecret(t *testing.T, w *world) {
	password, token, wrong := rand.Text(), rand.Text(), rand.Text()
	redis, store := testenv.Redis(t), w.s3.Bucket(t, "secrets")
	address := redis.Client.Options().Addr
	check(t, redis.Client.Do(t.Context(), "acl", "setuser", "app", "on", ">"+password, "~*", "&*", "+@all").Err())
	for name, value := range map[string]string{"slowlog-log-slower-than": "0", "slowlog-max-len": "1000000"} {
		check(t, redis.Client.ConfigSet(t.Context(), name, value).Err()) // to see every command
	}
	sh := shell{t, append(w.s3.Env(),
		"NEARSET_STORE=s3://secrets", "NEARSET_REDIS=redis://app:"+password+"@"+address, "NEARSET_TOKEN="+token, "NEARSET_LOG_LEVEL=debug")}

	worker, api := sh.run("worker"), sh.run("serve", "--listen", "127.0.0.1:0").serving()
	said := []string{
		sh.run("index", photos+"/forest", "--name", collection, "--methods", "cch").succeeds(),
		sh.run("index", "s3://absent", "--name", "other").fails("no such bucket"),
		sh.run("index", "s3://key:"+wrong+"@photos", "--name", "other").fails("AWS_SECRET_ACCESS_KEY"),
		sh.run("jobs", "--json").succeeds(),
		sh.run("serve", "--help").succeeds(),
		sh.run("jobs", "--redis", "redis://app:"+wrong+"@"+address).fails("password"),
		sh.run("jobs", "--redis", "redis://app:"+wrong+"/%@"+address).fails("not a Redis URL"),
		sh.run("jobs", "--redis", "redis://"+address+"#"+wrong+"@"+address).fails("not a Redis URL"),
		sh.with("AWS_SECRET_ACCESS_KEY=" + wrong).run("jobs").fails("bad credentials"),
		sh.with("AWS_SESSION_TOKEN=" + wrong).run("jobs").fails("AWS_SESSION_TOKEN"),
		sh.with("AWS_ENDPOINT_URL=" + strings.Replace(w.s3.Endpoint, "//", "//key:"+wrong+"@", 1)).run("jobs").fails("AWS_ENDPOINT_URL"),
	}
	var listed struct{ Jobs []tasks.Job }
	authorised := []string{"Authorization", "Bearer " + token}
	check(t, json.Unmarshal([]byte(api.grants(http.MethodGet, "/v1/jobs", "", authorised...)), &listed))
	for _, path := range []string{
		"/v1/jobs", "/v1/jobs/" + listed.Jobs[1].ID + "/result", "/v1/collections", "/metrics", "/openapi.json", "/monitor/",
		"/monitor/api/redis_info", "/monitor/api/servers", "/monitor/api/queues/nearset-express/completed_tasks",
	} {
		_, refusal := api.ask(http.MethodGet, path, "", "Authorization", "Bearer "+wrong)
		said = append(said, refusal, api.grants(http.MethodGet, path, "", authorised...))
	}
	commands, err := redis.Client.SlowLogGet(t.Context(), 1_000_000).Result()
	check(t, err)
	said = append(said, fmt.Sprint(commands))
	for _, key := range redis.Client.Keys(t.Context(), "*").Val() { // the log above cuts long values short
		said = append(said, fmt.Sprint(redis.Client.HGetAll(t.Context(), key).Val()))
	}
	redis.Stop()
	_, outage := api.ask(http.MethodGet, "/v1/jobs", "", authorised...)
	for _, p := range []*subprocess{worker, api.subprocess} {
		p.signal(syscall.SIGTERM)
	}
	said = append(said, outage, worker.succeeds(), api.succeeds())
	for key, data := range readAll(t, store, "") {
		said = append(said, key, string(data))
	}

	all := strings.Join(said, "\n")
	wantPhrases(t, all, "nearset:index:sign", "connection refused", `"sha256"`)
	for _, secret := range []string{password, token, wrong, w.s3.SecretKey, w.s3.AccessKey} {
		if at := strings.Index(all, secret); at >= 0 {
			t.Errorf("a secret is in %q", all[max(0, at-200):at+len(secret)])
		}
	}
}
