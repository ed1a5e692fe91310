package testenv

import (
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
)

const loopback = "127.0.0.1"

// process is a running server. It ends with its test, or with the test binary.
type process struct {
	command *exec.Cmd
	exited  chan struct{}
}

// launch starts a server in dir with only the given environment, and waits until ready succeeds.
func launch(t testing.TB, dir string, env, argv []string, ready func(context.Context) error) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, "server.log"))
	check(t, err)
	defer log.Close()

	p := &process{command: exec.Command(Program(t, argv[0]), argv[1:]...), exited: make(chan struct{})}
	p.command.Dir = dir
	p.command.Env = append(env, "HOME="+dir)
	p.command.Stdout, p.command.Stderr = log, log
	p.command.SysProcAttr = dieWithParent()
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the kernel takes this thread for the parent
		defer close(p.exited)
		err := p.command.Start()
		started <- err
		if err == nil {
			_ = p.command.Wait()
		}
	}()
	check(t, <-started)
	t.Cleanup(func() { p.stop(os.Kill) })

	if err := p.await(ready); err != nil {
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not come up: %v\n%s", argv[0], err, output)
	}
	return p
}

func (p *process) await(ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-p.exited:
			return err
		case <-ctx.Done():
			return err
		}
	}
}

func (p *process) stop(signal os.Signal) {
	_ = p.command.Process.Signal(signal) // fails once it has exited
	<-p.exited
}

var portsHandedOut sync.Map

// freePort picks a port below the range that the kernel gives to clients, so
// that it stays free while its server restarts.
func freePort(t testing.TB) string {
	t.Helper()
	for range 1000 {
		port := strconv.Itoa(12000 + rand.IntN(20000))
		if _, taken := portsHandedOut.LoadOrStore(port, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", net.JoinHostPort(loopback, port)); err == nil {
			check(t, listener.Close())
			return port
		}
	}
	t.Fatal("no free port")
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
