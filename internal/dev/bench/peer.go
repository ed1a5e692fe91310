package main

import (
	"embed"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

//go:embed peers/*.py
var scripts embed.FS

// peer runs a script on one thread and returns what it prints. Its environment is
// bare, so that no setting keeps OpenBLAS from its best kernels.
func (b *bench) peer(script string, args ...string) string {
	return b.peerOn(b.python, script, args...)
}

func (b *bench) peerOn(python, script string, args ...string) string {
	program := string(must(scripts.ReadFile("peers/timing.py"))) + string(must(scripts.ReadFile("peers/"+script+".py")))
	command := exec.CommandContext(b.ctx, python, append([]string{"-c", program}, args...)...)
	command.Env = []string{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "REPEATS=" + strconv.Itoa(b.repeats)}
	output, _ := execute(command)
	return strings.TrimSpace(string(output))
}

// peerTime runs a script that prints seconds.
func (b *bench) peerTime(script string, args ...string) time.Duration {
	return seconds(number(b.peer(script, args...)))
}

func number(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
