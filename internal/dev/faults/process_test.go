//go:build linux

package faults

import (
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// subprocess is a running nearset. It ends with its test, or with the test binary.
type subprocess struct {
	t       *testing.T
	command *exec.Cmd
	exited  chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// prepare gives a process only the environment env.
func prepare(t *testing.T, env []string, args ...string) *subprocess {
	p := &subprocess{t: t, command: exec.Command(executable, args...), exited: make(chan struct{})}
	p.command.Env = append([]string{"NEARSET_THREADS=1", "HOME=" + t.TempDir()}, env...)
	p.command.Stdout, p.command.Stderr = p, p
	p.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return p
}

func (p *subprocess) start() *subprocess {
	p.t.Helper()
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the kernel takes this thread for the parent
		defer close(p.exited)
		started <- p.command.Start()
		_ = p.command.Wait()
	}()
	check(p.t, <-started)
	p.t.Cleanup(func() {
		if p.kill(); p.t.Failed() {
			p.t.Logf("nearset %s said:\n%s", strings.Join(p.command.Args[1:], " "), p.said()[max(0, len(p.said())-2000):])
		}
	})
	return p
}

func (p *subprocess) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *subprocess) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *subprocess) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

func (p *subprocess) kill() {
	p.signal(syscall.SIGKILL)
	<-p.exited
}

// succeeds waits for an exit status of 0, and returns the output.
func (p *subprocess) succeeds() string {
	p.t.Helper()
	if await(p.t, "the process ends", p.exited); !p.command.ProcessState.Success() {
		p.t.Fatalf("%v ended with %s", p.command.Args[1:], p.command.ProcessState)
	}
	return p.said()
}

// fails waits for an exit status of 1, and a message that holds each of the phrases.
func (p *subprocess) fails(phrases ...string) string {
	p.t.Helper()
	if await(p.t, "the process ends", p.exited); p.command.ProcessState.ExitCode() != 1 {
		p.t.Fatalf("%v ended with %s", p.command.Args[1:], p.command.ProcessState)
	}
	wantPhrases(p.t, p.said(), phrases...)
	return p.said()
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in %q", phrase, text)
		}
	}
}

// shell runs commands in one environment.
type shell struct {
	t   *testing.T
	env []string
}

// onFolder returns a shell whose commands use the embedded queue and a folder as their store.
func onFolder(t *testing.T, store string) shell { return shell{t, []string{"NEARSET_STORE=" + store}} }

func (s shell) with(setting string) shell { return shell{s.t, append(slices.Clone(s.env), setting)} }

func (s shell) run(args ...string) *subprocess { return prepare(s.t, s.env, args...).start() }

// server is a running nearset serve.
type server struct {
	*subprocess
	url string
}

var serving = regexp.MustCompile(`serving on (\S+)\n`)

func (p *subprocess) serving() server {
	until(p.t, "the API serves", func() bool { return serving.MatchString(p.said()) })
	return server{p, serving.FindStringSubmatch(p.said())[1]}
}

// ask sends a request, with headers given as names and values in turn.
func (s server) ask(method, path, body string, headers ...string) (status int, answer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	check(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	check(s.t, err)
	return response.StatusCode, string(data)
}

// grants is ask for a request that must succeed.
func (s server) grants(method, path, body string, headers ...string) string {
	s.t.Helper()
	status, answer := s.ask(method, path, body, headers...)
	if status/100 != 2 {
		s.t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return answer
}
