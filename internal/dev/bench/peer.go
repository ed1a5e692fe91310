package main

import (
	"embed"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"
)

//go:embed peers/*.py
var scripts embed.FS

// peer runs a script, or several that are joined by +, on one thread, and returns what it prints.
func (b *bench) peer(script string, args ...string) string {
	return b.peerOn(b.python, script, args...)
}

func (b *bench) peerOn(python, script string, args ...string) string {
	var program string
	for name := range strings.SplitSeq("timing+"+script, "+") {
		program += string(must(scripts.ReadFile("peers/" + name + ".py")))
	}
	command := exec.CommandContext(b.ctx, python, append([]string{"-c", program}, args...)...)
	command.Env = []string{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "REPEATS=" + strconv.Itoa(b.repeats)}
	// The OpenBLAS in FAISS's wheel takes a processor that is newer than itself for one without AVX.
	if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512VL, cpuid.AVX512BW, cpuid.AVX512DQ) {
		command.Env = append(command.Env, "OPENBLAS_CORETYPE=SkylakeX")
	} else if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) {
		command.Env = append(command.Env, "OPENBLAS_CORETYPE=Haswell")
	}
	output, _ := execute(command)
	return strings.TrimSpace(string(output))
}

// peerTime runs a script that prints seconds.
func (b *bench) peerTime(script string, args ...string) time.Duration {
	return seconds(number(b.peer(script, args...)))
}

func number(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
