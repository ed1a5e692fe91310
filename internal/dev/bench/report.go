package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

const tableHead = "| work | target | nearset | peer | ratio |\n|---|---|---|---|---|"

// row is one result. One without a target is never missed.
type row struct {
	work, target, ours, peer, ratio string
	missed                          bool
}

func (s *suite) print(r row) {
	if r.missed && s.scale == 1 {
		r.target += ": **missed**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", r.work, r.target, r.ours, r.peer, r.ratio)
}

// note prints a figure that has no target and no peer.
func (s *suite) note(work, figure string) { s.print(row{work: work, ours: figure}) }

// rival is what a time is held against.
type rival struct {
	name string
	time time.Duration
}

const noTarget = 0

// faster prints how many times as fast as a rival some work is.
func (s *suite) faster(work string, ours time.Duration, peer rival, atLeast float64) {
	ratio := float64(peer.time) / float64(ours)
	s.print(versus(work, ours, peer, ratio, atLeast, "≥ %s× as fast", "%s× as fast", ratio < atLeast))
}

// slower prints how many times as long as a rival some work takes.
func (s *suite) slower(work string, ours time.Duration, peer rival, atMost float64) {
	ratio := float64(ours) / float64(peer.time)
	s.print(versus(work, ours, peer, ratio, atMost, "≤ %s× the time", "%s× the time", ratio > atMost))
}

func versus(work string, ours time.Duration, peer rival, ratio, target float64, targetForm, ratioForm string, missed bool) row {
	r := row{work: work, ours: brief(ours), peer: peer.name + " " + brief(peer.time), ratio: fmt.Sprintf(ratioForm, figure(ratio))}
	if target != noTarget {
		r.target, r.missed = fmt.Sprintf(targetForm, figure(target)), missed
	}
	return r
}

func (s *suite) sooner(work string, ours, limit time.Duration) {
	s.print(row{work: work, target: "< " + brief(limit), ours: brief(ours), missed: ours >= limit})
}

func (s *suite) underGigabyte(work string, peak uint64) {
	s.print(row{work: work, target: "< 1 GB", ours: humanize.Bytes(peak), missed: peak >= humanize.GByte})
}

func (s *suite) share(work string, part, whole int, leastPercent float64) {
	percent := 100 * float64(part) / float64(whole)
	r := row{work: work, ours: fmt.Sprintf("%.2f%%", percent), missed: percent < leastPercent}
	if leastPercent != noTarget {
		r.target = fmt.Sprintf("≥ %g%%", leastPercent)
	}
	s.print(r)
}

// figure rounds to three significant digits.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	return humanize.Commaf(rounded)
}

func brief(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(d.Seconds()*1e3) + " ms"
	default:
		return figure(d.Seconds()*1e6) + " µs"
	}
}

func count(n int) string { return humanize.Comma(int64(n)) }
