package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

func largeFleet(b *bench) {
	idlers := b.scaled(40, 4)
	idle := b.watchFleet(idlers, (*fleet).addIdleWorkers)
	workerTime := idle.wall.Seconds() * float64(idlers)
	work := fmt.Sprintf("%d idle workers", idlers)
	b.note(work+": Redis's CPU per worker and second", brief(seconds(idle.redis.Seconds()/workerTime)))
	b.note(work+": store requests per second, in all", figure(float64(idle.requests)/idle.wall.Seconds()))

	var sizes, perPart, fed [2]float64
	for i, workers := range []int{b.scaled(50, 5), b.scaled(200, 20)} {
		busy := b.watchFleet(workers, (*fleet).addSlowWorkers)
		require(busy.parts > 0, "no part was finished")
		sizes[i], perPart[i] = float64(workers), busy.redis.Seconds()/float64(busy.parts)
		work := fmt.Sprintf("%d simulated workers", workers)
		fed[i] = float64(busy.parts) * partTime.Seconds() / busy.wall.Seconds() / sizes[i]
		b.note(work+": share of their time in parts", figure(100*fed[i])+"%")
		b.note(work+", per part", fmt.Sprintf("%s of Redis's CPU, %s of its memory, %s store requests",
			brief(seconds(perPart[i])), humanize.Bytes(uint64(max(0, busy.memory)/busy.parts)), figure(float64(busy.requests)/float64(busy.parts))))
	}

	const capacity = "Workers that take half of Redis's thread, extrapolated"
	if min(fed[0], fed[1]) < 0.8 {
		b.note(capacity, "unknown, since the workers were not kept busy")
		return
	}
	// Every worker hears of every part, so among w workers one costs fixed + slope·w.
	slope := max(0, (perPart[1]-perPart[0])/(sizes[1]-sizes[0]))
	fixed, spare := perPart[1]-slope*sizes[1], partTime.Seconds()/2
	b.note(capacity, figure(math.Floor(2*spare/(fixed+math.Sqrt(fixed*fixed+4*slope*spare)))))
}
