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

	for _, workers := range []int{b.scaled(50, 5), b.scaled(200, 20)} {
		busy := b.watchFleet(workers, (*fleet).addSlowWorkers)
		require(busy.parts > 0, "no part was finished")
		parts, work := float64(busy.parts), fmt.Sprintf("%d simulated workers", workers)
		redisPerPart := busy.redis.Seconds() / parts
		b.note(work+": share of their time in parts", figure(100*parts*partTime.Seconds()/busy.wall.Seconds()/float64(workers))+"%")
		b.note(work+", per part", fmt.Sprintf("%s Redis commands, %s of its CPU, %s of its memory, %s store requests",
			figure(float64(busy.commands)/parts), brief(seconds(redisPerPart)),
			humanize.Bytes(uint64(max(0, busy.memory)/busy.parts)), figure(float64(busy.requests)/parts)))
		b.note(work+": workers that would take half of Redis's thread", figure(math.Floor(partTime.Seconds()/2/redisPerPart)))
	}
}
