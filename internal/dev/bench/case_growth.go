package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/tasks"
)

const checkLimit = 30 * time.Millisecond

// manyImages measures check and duplicates on real photos and their edits, among as many blends as -images says.
func manyImages(b *bench) {
	hard, blends := b.hardEdits(), b.newBlender()
	var smaller rival
	var smallerSize int
	for field := range strings.SplitSeq(b.images, ",") {
		size := b.scaled(int(number(field)), 1000)
		check(within(b.ctx, func(own *scope) {
			c := (&bench{b.suite, own, 1}).corpus(size, blends)
			checker := c.measureChecks(hard)
			job, first := c.measureDuplicates(hard)
			c.printRecall(c.work(""), hard, []finder{checker, job})
			if smallerSize > 0 {
				c.slower(c.work("first `duplicates`"), first, smaller, 1.3*float64(size)/float64(smallerSize))
			}
			if b.released != "" && size <= mostFiles {
				c.slower(c.work("first `duplicates`"), first, c.releasedDuplicates(), 0.5)
			}
			smaller, smallerSize = rival{"among " + count(size), first}, size
		}))
	}
}

func (c corpus) work(what string) string { return count(c.size) + " images: " + what }

func photoKey(i int) string { return fmt.Sprintf("%s/photo %d.jpg", extraFolder, i) }
func editKey(i int) string  { return fmt.Sprintf("%s/edit %d.jpg", extraFolder, i) }

func keyed(files []string, key func(i int) string) map[string][]byte {
	byKey := map[string][]byte{}
	for i, data := range readAll(files) {
		byKey[key(i)] = data
	}
	return byKey
}

func (c corpus) measureChecks(hard edits) finder {
	c.setExtras(keyed(hard.photos, photoKey))
	manifest := must(c.resources().Indexes.Of("c").Latest(c.ctx))
	stored := uint64(manifest.Size()) / uint64(manifest.Images)
	c.print(row{work: c.work("stored, per image"), target: "≤ 7 kB", ours: humanize.Bytes(stored), missed: stored > 7000})

	strangers := readAll(c.halfOfPhotos(!c.tuning))
	server := c.serve()
	defer server.stop()
	c.note(c.work("the first `check`, which reads the lists"), brief(server.checkAll("c", strangers[:1]).each))
	ofStrangers := server.checkAll("c", strangers)
	c.printFalselySeen(c.work("`check` a new photo"), ofStrangers)
	c.sooner(c.work("`check` a new photo"), ofStrangers.each, checkLimit)
	newBlends := drawAll(c.size, c.size+len(strangers), c.blends.original)
	c.printFalselySeen(c.work("`check` a new blend"), server.checkAll("c", newBlends))

	mild := c.mildEdits(hard.photos[:len(hard.photos)/2])
	c.sooner(c.work("`check` a mild edit"), server.checkAll("c", readAll(mild.files)).each, checkLimit)
	ofEdits := server.checkAll("c", readAll(hard.files))
	c.sooner(c.work("`check` a hard edit"), ofEdits.each, checkLimit)
	c.note(c.work("the server's peak memory"), humanize.Bytes(server.peak()))
	server.stop()

	c.timeOtherInterfaces(c.halfOfPhotos(!c.tuning)[:c.scaled(100, 10)])
	return newFinder("`check`", len(hard.files), func(i int) bool { return ofEdits.found(i, photoKey(i)) })
}

// timeOtherInterfaces adds up the time of every process that takes part.
func (c corpus) timeOtherInterfaces(photos []string) {
	_, alone := nearset[tasks.CheckResult](c.site, "check", "c", photos[0])
	c.note(c.work("`check` a new photo: the command alone"), brief(alone.cpu))

	queue := c.cluster(1)
	defer queue.stop()
	served := func() time.Duration { return queue.workers[0].cpu() + c.redisCPU(queue.redis) }
	nearset[tasks.CheckResult](queue.site, "check", "c", photos[0])

	before, commands := served(), time.Duration(0)
	for _, photo := range photos {
		_, spent := nearset[tasks.CheckResult](queue.site, "check", "c", photo)
		commands += spent.cpu
	}
	c.note(c.work("`check` a new photo: the command, Redis and a worker"), brief(per(commands+served()-before, len(photos))))

	client := processID(os.Getpid())
	uploads := readAll(photos)
	before = served() + client.cpu()
	for _, upload := range uploads {
		must(queue.client.Check(c.ctx, "c", tasks.CheckRequest{Image: upload}))
	}
	c.note(c.work("`check` a new photo: the Go client, Redis and a worker"), brief(per(served()+client.cpu()-before, len(photos))))
}

func (c corpus) measureDuplicates(hard edits) (_ finder, first time.Duration) {
	const doomed = extraFolder + "/doomed.jpg"
	extras, originalOf := keyed(hard.photos, photoKey), plantedCopies(c.size)
	maps.Copy(extras, keyed(hard.files, editKey))
	for i := range hard.files {
		originalOf[editKey(i)] = photoKey(i)
	}
	extras[doomed] = c.blends.original(2 * c.size)
	c.setExtras(extras)
	for _, remembered := range []string{"memos", "notes"} {
		check(os.RemoveAll(filepath.Join(c.home, "store", "indexes", "c", remembered)))
	}

	queue := c.cluster(1)
	defer queue.stop()
	search := func(flags ...string) (tasks.DuplicatesResult, time.Duration) {
		before := queue.workers[0].cpu()
		result, _ := nearset[tasks.DuplicatesResult](queue.site, append([]string{"duplicates", "c"}, flags...)...)
		return result, queue.workers[0].cpu() - before
	}
	result, first := search()
	c.underGigabyte(c.work("first `duplicates`, the worker's peak memory"), queue.workers[0].peak())
	g := grouping{result, originalOf}
	c.printGrouping(c.work("first `duplicates`"), g, first)
	if c.size > mostFiles {
		c.note(c.work("aligned images that had no file for a close look"), count(result.Changed))
	}

	delete(extras, doomed)
	extras[extraFolder+"/new.jpg"] = c.blends.original(2*c.size + 1)
	extras[extraFolder+"/new copy.jpg"] = c.blends.copyOf(2*c.size + 1)
	c.setExtras(extras)
	_, later := search()
	c.slower(c.work("`duplicates` after three changes"), later, rival{"the first", first}, 0.05)
	_, filtered := search("--where", fmt.Sprint("width<=", blendWidth))
	c.slower(c.work("then `duplicates --where`"), filtered, rival{"the first", first}, noTarget)
	c.underGigabyte(c.work("the worker's peak memory after all three"), queue.workers[0].peak())

	found := g.found()
	return newFinder("`duplicates`", len(hard.files), func(i int) bool { return found[editKey(i)] }), first
}

// releasedDuplicates leaves the extra files out, which is a little less work.
func (c corpus) releasedDuplicates() rival {
	c.setExtras(nil)
	s := c.withRelease().folderSite(c.TempDir())
	s.index(c.size, c.source(), "--name", "c", "--methods", "cch")
	result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", "c")
	c.printGrouping(c.work("the release's `duplicates`"), grouping{result, plantedCopies(c.size)}, spent.cpu)
	return rival{"the release", spent.cpu}
}
