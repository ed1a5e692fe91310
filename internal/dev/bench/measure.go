package main

import (
	"bytes"
	"os/exec"
	"time"

	"github.com/prometheus/procfs"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

// cost is the time that some work took. cpu is user and system time over all threads.
type cost struct{ cpu, wall time.Duration }

// execute runs a command that must succeed.
func execute(command *exec.Cmd) (output []byte, spent cost) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	began := time.Now()
	output, err := command.Output()
	require(err == nil, "%s: %v\n%s", command.Args[0], err, &complaints)
	return output, cost{command.ProcessState.UserTime() + command.ProcessState.SystemTime(), time.Since(began)}
}

// best returns the least of each time over the repeats.
func (b *bench) best(work func() cost) cost {
	least := work()
	for range b.repeats - 1 {
		next := work()
		least = cost{min(least.cpu, next.cpu), min(least.wall, next.wall)}
	}
	return least
}

// steady times work that is too short for the kernel's 10 ms ticks, by doing it over
// and over. clock reads the CPU time of whatever does the work.
func (b *bench) steady(clock func() time.Duration, work func(turn int)) cost {
	turn := 0
	return b.best(func() cost {
		first, before, began := turn, clock(), time.Now()
		for clock()-before < b.span(500*time.Millisecond) {
			// Reading the clock is work too, so the batches grow.
			for range 1 + (turn-first)/2 {
				work(turn)
				turn++
			}
		}
		return cost{per(clock()-before, turn-first), per(time.Since(began), turn-first)}
	})
}

func per(total time.Duration, n int) time.Duration { return total / time.Duration(n) }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// processID is a running process, by its ID.
type processID int

func (p processID) cpu() time.Duration {
	return seconds(must(must(procfs.NewProc(int(p))).Stat()).CPUTime())
}

// peak is the most memory that has been resident.
func (p processID) peak() uint64 { return must(must(procfs.NewProc(int(p))).NewStatus()).VmHWM }

// redisFigure reads a number from Redis's INFO.
func (b *bench) redisFigure(server *testenv.RedisServer, section, name string) float64 {
	return number(must(server.Client.InfoMap(b.ctx, section).Result())[section][name])
}

func (b *bench) redisCPU(server *testenv.RedisServer) time.Duration {
	return seconds(b.redisFigure(server, "CPU", "used_cpu_user") + b.redisFigure(server, "CPU", "used_cpu_sys"))
}
