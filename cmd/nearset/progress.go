package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/nearset-search/nearset/tasks"
)

// progress shows a job on standard error: as a bar with the rate and the time left
// on a terminal, and otherwise as a line now and then.
type progress struct {
	bar       *progressbar.ProgressBar
	phase     string
	began     time.Time
	logged    time.Time
	estimated bool
	waiting   bool // the phase is shown alone, since it has no rate yet
}

func (p *progress) show(job tasks.Job) {
	const longJob, logInterval = 10 * time.Second, 2 * time.Second
	if cost := time.Duration(job.EstimatedCPUSeconds * float64(time.Second)); cost > longJob && !p.estimated {
		p.clear()
		note("This will take about %s of processor time, shared among the workers.", cost.Round(time.Second))
		p.estimated = true
	}
	if job.Phase == "" || job.Ended() {
		return
	}
	if job.Phase != p.phase {
		p.clear()
		p.phase = job.Phase
		p.began = time.Now()
		p.logged = p.began
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.draw(job)
	} else if time.Since(p.logged) > logInterval+time.Since(p.began)/10 {
		p.log(job)
	}
}

func (p *progress) draw(job tasks.Job) {
	if job.Done == 0 {
		if !p.waiting {
			fmt.Fprint(os.Stderr, job.Phase, "…")
		}
		p.waiting = true
		return
	}
	// The bar would close itself on reaching a total that may yet grow.
	total := max(job.Total, job.Done+1)
	if p.bar == nil {
		p.clear()
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(job.Phase),
			progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString(""),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(24))
	}
	p.bar.ChangeMax64(total)
	_ = p.bar.Set64(job.Done)
}

func (p *progress) log(job tasks.Job) {
	p.logged = time.Now()
	if job.Done == 0 || job.Done >= job.Total {
		note("%s, for %s so far", job.Phase, time.Since(p.began).Round(time.Second))
		return
	}
	rate := float64(job.Done) / time.Since(p.began).Seconds()
	left := time.Duration(float64(job.Total-job.Done)/rate) * time.Second
	note("%s: %d of %d, %.0f/s, %s left", job.Phase, job.Done, job.Total, rate, left)
}

func (p *progress) clear() {
	if p.waiting {
		fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", len(p.phase)+1), "\r")
		p.waiting = false
	}
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
