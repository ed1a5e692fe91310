//go:build linux

package faults

import (
	"fmt"
	"testing"
	"time"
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
	midPublish               // the manifest, or the matrix
)

// In the quick subset, each fault meets one kind of job: a reindex, an index and a matrix in turn.
var faults = []fault{
	{name: "kill the coordinator mid-publish", when: midPublish, disturb: killCoordinator},
	{name: "kill the coordinator", when: anyWrite, disturb: killCoordinator, thorough: true},
	{name: "kill a worker", when: midParts, disturb: killWriter},
	{name: "pause the coordinator mid-publish", when: midPublish, disturb: pauseCoordinator},
	{name: "kill the embedded process", when: anyWrite, disturb: killEmbedded},
	{name: "kill all workers", when: anyWrite, disturb: killAll},
	{name: "kill the API", when: anyWrite, disturb: killAPI, thorough: true},
	{name: "drain the coordinator", when: midParts, disturb: drainCoordinator},
	{name: "restart Redis", when: anyWrite, disturb: restartRedis(10 * time.Second)},
	{name: "flush Redis", when: anyWrite, disturb: flushRedis},
	{name: "flush Redis and kill all workers", when: midParts, disturb: loseEverything, thorough: true},
	{name: "fill Redis", when: midParts, disturb: fillRedis(0)},
	{name: "S3 stalls", disturb: stallS3},
	{name: "S3 answers 503 and cuts bodies short", disturb: shakeS3},
	{name: "S3 is full", when: midParts, disturb: fillS3, thorough: true},
	{name: "the listing breaks off", disturb: breakListing, indexOnly: true},
	{name: "cancel", when: midParts, disturb: cancelJob},
	{name: "archive, delete and cancel tasks", when: midParts, disturb: meddleInAsynqmon},
	{name: "rival jobs", disturb: rivalJobs, indexOnly: true},
	{name: "rival embedded processes", when: midParts, disturb: rivalProcesses, indexOnly: true},

	{name: "pause the coordinator", when: anyWrite, disturb: pauseCoordinator, thorough: true},
	{name: "kill the embedded process mid-publish", when: midPublish, disturb: killEmbedded, thorough: true},
	{name: "restart Redis from an old snapshot", when: anyWrite, disturb: rollRedisBack, thorough: true},
	{name: "stop Redis for long", when: anyWrite, disturb: restartRedis(2 * asynqLease), thorough: true},
	{name: "fill Redis for long", when: midParts, disturb: fillRedis(asynqLease), thorough: true},
	{name: "S3 goes down", when: midParts, disturb: stopS3, thorough: true},
}

type pairing struct {
	fault
	work *workload
}

func (w *world) pairings() (chosen []pairing) {
	kinds := []*workload{w.again, w.first, w.matrix}
	for round := 0; round == 0 || len(chosen) < *runs; round++ {
		for i, f := range faults {
			if work := kinds[(i+round)%len(kinds)]; (!f.indexOnly || work != w.matrix) && (!f.thorough || *runs > 0) {
				chosen = append(chosen, pairing{f, work})
			}
		}
	}
	if *runs > 0 {
		return chosen[:*runs]
	}
	return chosen
}

func TestFaults(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for run, p := range w.pairings() {
		t.Run(fmt.Sprintf("%s/%s/%d", p.name, p.work.name, run), func(t *testing.T) {
			t.Parallel()
			tr := w.newTrial(t, p.work, uint64(run))
			tr.chooseMoment(p.when)
			defer tr.watch()()
			p.disturb(tr)
			tr.verify()
		})
	}
	for name, test := range map[string]func(*testing.T, *world){
		"objects change during a job":     objectsChange,
		"a receipt outlives its data":     receiptOutlivesData,
		"a job kills each of its workers": poisonJob,
		"secrets stay secret":             secretsStaySecret,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

func (tr *trial) chooseMoment(when timing) {
	m, writes := &tr.wire.moment, tr.work.writes
	switch m.applied = tr.random.IntN(2) == 1; when {
	case never:
		return
	case anyWrite:
		m.write = 1 + tr.random.IntN(writes.all)
	case midParts:
		m.write = 1 + tr.random.IntN(writes.untilParts)
	case midPublish:
		m.write = writes.untilShown
	}
	tr.t.Logf("the moment is %+v of %+v", *m, writes)
}
