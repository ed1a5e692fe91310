//go:build linux

package faults

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A fault runs a trial's job, and disturbs it.
type fault struct {
	name    string
	when    timing
	disturb func(*trial)

	indexOnly bool
	thorough  bool // it is left out of the quick subset
}

// timing is the writes that a fault's moment is drawn from.
type timing int

const (
	never      timing = iota // it needs no moment
	anyWrite                 // up to the last deletion of working files
	midParts                 // parts are still to deliver
	lastPart                 // the last receipt
	midPublish               // the manifest, or else the first result file
)

// The longest come first, so that the others run while they wait.
var faults = []fault{
	{name: "S3 goes down", when: midParts, disturb: stopS3, thorough: true},
	{name: "stop Redis for long", when: anyWrite, disturb: restartRedis(2 * asynqLease), thorough: true},
	{name: "fill Redis for long", when: midParts, disturb: fillRedis(asynqLease), thorough: true},
	{name: "S3 stalls", disturb: stallS3},
	{name: "S3 answers 503 and cuts bodies short", disturb: shakeS3},
	{name: "kill the embedded process", when: anyWrite, disturb: killEmbedded},
	{name: "kill the embedded process mid-publish", when: midPublish, disturb: killEmbedded, thorough: true},
	{name: "flush Redis and kill all workers", when: midParts, disturb: loseEverything, thorough: true},
	{name: "kill the coordinator", when: anyWrite, disturb: killCoordinator, thorough: true},
	{name: "kill the coordinator mid-publish", when: midPublish, disturb: killCoordinator},
	{name: "kill a worker", when: midParts, disturb: killWriter},
	{name: "kill all workers", when: anyWrite, disturb: killAll},
	{name: "pause the coordinator", when: anyWrite, disturb: pauseCoordinator, thorough: true},
	{name: "pause the coordinator mid-publish", when: midPublish, disturb: pauseCoordinator},
	{name: "restart Redis", when: anyWrite, disturb: restartRedis(10 * time.Second)},
	{name: "restart Redis from an old snapshot", when: anyWrite, disturb: rollRedisBack, thorough: true},
	{name: "fill Redis", when: midParts, disturb: fillRedis(0)},
	{name: "archive, delete and cancel tasks", when: lastPart, disturb: meddleInAsynqmon},
	{name: "flush Redis", when: anyWrite, disturb: flushRedis},
	{name: "kill the API", when: anyWrite, disturb: killAPI, thorough: true},
	{name: "drain the coordinator", when: midParts, disturb: drainCoordinator},
	{name: "S3 is full", when: midParts, disturb: fillS3, thorough: true},
	{name: "cancel", when: midParts, disturb: cancelJob},
	{name: "the listing breaks off", disturb: breakListing, indexOnly: true},
	{name: "rival jobs", disturb: rivalJobs, indexOnly: true},
	{name: "rival embedded processes", when: midParts, disturb: rivalProcesses, indexOnly: true},
}

type pairing struct {
	fault
	work *workload
}

// pairings gives each fault every workload that it applies to. In the quick subset, it
// gets one of them, in turn.
func (w *world) pairings() (chosen []pairing) {
	for i, f := range faults {
		workloads := slices.DeleteFunc(slices.Clone(w.workloads), func(work *workload) bool { return f.indexOnly && !work.indexes() })
		for j, work := range workloads {
			if *all || (!f.thorough && j == i%len(workloads)) {
				chosen = append(chosen, pairing{f, work})
			}
		}
	}
	return chosen
}

func TestFaults(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Unlike parallel subtests, these start in order.
	var trials sync.WaitGroup
	defer trials.Wait()
	for name, test := range map[string]func(*testing.T, *world){
		"objects change during a job":     objectsChange,
		"a receipt outlives its data":     receiptOutlivesData,
		"a job kills each of its workers": poisonJob,
		"secrets stay secret":             secretsStaySecret,
	} {
		trials.Go(func() { t.Run(name, func(t *testing.T) { test(t, w) }) })
	}
	for _, p := range w.pairings() {
		name := p.name + "/" + p.work.name
		started, startNext := context.WithCancel(t.Context())
		trials.Go(func() {
			defer startNext()
			t.Run(name, func(t *testing.T) {
				tr := w.newTrial(t, p.work, xxhash.Sum64String(name))
				startNext()
				tr.chooseMoment(p.when)
				defer tr.watch()()
				p.disturb(tr)
				tr.verify()
			})
		})
		<-started.Done()
	}
}

func (tr *trial) chooseMoment(when timing) {
	m, writes := &tr.wire.moment, tr.work.writes
	m.applied = tr.random.IntN(2) == 1
	switch when {
	case never:
		return
	case anyWrite:
		m.write = 1 + tr.random.IntN(writes.all)
	case midParts:
		m.write = 1 + tr.random.IntN(writes.untilParts)
	case lastPart:
		m.write = writes.untilParts
	case midPublish:
		m.write = writes.untilShown
	}
	tr.t.Logf("the moment is %+v of %+v", *m, writes)
}
