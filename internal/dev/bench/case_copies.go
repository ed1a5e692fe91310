package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/tasks"
)

// edits are an edited copy of each of some photos.
type edits struct {
	name                 string
	kinds, photos, files []string
	targets              []float64 // the percent that check and duplicates must find
}

// finder is one way to look for copies, and whether it has led each back to its photo.
type finder struct {
	name  string
	found []bool
}

func newFinder(name string, copies int, found func(i int) bool) finder {
	f := finder{name, make([]bool, copies)}
	for i := range f.found {
		f.found[i] = found(i)
	}
	return f
}

func editedCopies(b *bench) {
	hard := b.hardEdits()
	sets := []edits{hard, b.mildEdits(hard.photos)}
	strangers := slices.DeleteFunc(b.halfOfPhotos(b.tuning), func(photo string) bool { return slices.Contains(hard.photos, photo) })
	strangers = strangers[:min(len(strangers), len(hard.photos))]

	s := b.folderSite(b.TempDir())
	s.collect("photos", "cch", readAll(hard.photos))
	s.collect("edits", "cch", readAll(hard.files))
	server := s.serve()
	ofStrangers := server.checkAll("photos", readAll(strangers))
	b.printFalselySeen("`check` another photo among "+count(len(hard.photos)), ofStrangers)
	byKey := drawAll(0, len(hard.files), func(i int) []byte { return must(json.Marshal(tasks.CheckRequest{Key: keyOf(i)})) })
	b.printFalselySeen("`check` a hard edit among those of other photos", server.checkAll("edits", byKey))

	finders := make([][]finder, len(sets))
	for i, set := range sets {
		c := server.checkAll("photos", readAll(set.files))
		b.note("`check` one of the "+set.name, brief(c.each))
		checker := newFinder("`check`", len(set.files), func(upload int) bool { return c.found(upload, keyOf(upload)) })
		finders[i] = []finder{checker, s.groupWithPhotos(set)}
	}
	server.stop()

	falselySeen := ofStrangers.seen()
	queries := slices.Concat(strangers, sets[0].files, sets[1].files)
	for _, peer := range strings.FieldsFunc(b.rivals, func(r rune) bool { return r == ',' }) {
		answers := b.askPeer(peer, hard.photos, queries)
		b.print(row{work: peer + ": index a photo; check an image", peer: brief(seconds(answers.Indexing)) + "; " + brief(seconds(answers.Checking))})
		// A peer may see one more stranger than we do, so that no single look-alike sets its threshold.
		ranked := slices.Sorted(slices.Values(answers.Scores[:len(strangers)]))
		threshold := ranked[max(len(ranked)-2-falselySeen, 0)]
		for i := range sets {
			first := len(strangers) + i*len(hard.photos)
			finders[i] = append(finders[i], newFinder(peer, len(hard.photos), func(photo int) bool {
				return answers.Scores[first+photo] > threshold && answers.Best[first+photo] == photo
			}))
		}
	}
	for i, set := range sets {
		b.printRecall("", set, finders[i])
	}
}

// halfOfPhotos returns every second photo of Wang and Imagenette. Thresholds are chosen on one half, and reported on the other.
func (b *bench) halfOfPhotos(tuning bool) (half []string) {
	all := slices.Concat(glob(b.data, "imagenette", "*", "*"), b.wang(wangSize))
	for i, photo := range all {
		if (i%2 == 0) == tuning {
			half = append(half, photo)
		}
	}
	return half
}

func (b *bench) hardEdits() edits {
	each := b.scaled(40, 2)
	folder := b.cached(fmt.Sprintf("edits-%d-tuning-%t", each, b.tuning))
	list := filepath.Join(folder, "copies.tsv")
	if _, err := os.Stat(list); err != nil {
		b.peerOn(cmp.Or(b.augly, b.python), "edits", append([]string{folder, strconv.Itoa(each)}, b.halfOfPhotos(b.tuning)...)...)
	}
	hard := edits{name: "hard edits", targets: []float64{97, 92}}
	for line := range strings.Lines(string(must(os.ReadFile(list)))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		hard.kinds = append(hard.kinds, fields[0])
		hard.photos = append(hard.photos, fields[1])
		hard.files = append(hard.files, fields[2])
	}
	return hard
}

func (b *bench) mildEdits(photos []string) edits {
	mild, folder := edits{name: "mild edits", photos: photos, targets: []float64{98, 98}}, b.TempDir()
	for i, photo := range readAll(photos) {
		kind, name := edit.Kinds[i%len(edit.Kinds)], fmt.Sprint(i, ".jpg")
		harness.Write(b, folder, name, specimen.JPEG(edit.Apply(specimen.Decode(photo), kind, uint64(i)), 90))
		mild.kinds = append(mild.kinds, string(kind))
		mild.files = append(mild.files, filepath.Join(folder, name))
	}
	return mild
}

// groupWithPhotos runs duplicates on some copies and their photos.
func (s site) groupWithPhotos(set edits) finder {
	collection, n := strings.ReplaceAll(set.name, " ", "-"), len(set.photos)
	s.collect(collection, "cch", readAll(slices.Concat(set.photos, set.files)))
	result, spent := nearset[tasks.DuplicatesResult](s, "duplicates", collection)
	g := grouping{result, map[string]string{}}
	for i := range n {
		g.originalOf[keyOf(n+i)] = keyOf(i)
	}
	s.printGrouping("`duplicates` among the photos and their "+set.name, g, spent.cpu)
	found := g.found()
	return newFinder("`duplicates`", n, func(i int) bool { return found[keyOf(n+i)] })
}

// peerAnswers has, for each query, the place of the photo that it is most like, and a score.
type peerAnswers struct {
	Indexing, Checking float64 // seconds for one image
	Best               []int
	Scores             []float64
}

func (b *bench) askPeer(name string, photos, queries []string) (answers peerAnswers) {
	if name == "dinov2" {
		return b.askMethod(name, photos, queries)
	}
	output := b.once().peer("copies", slices.Concat([]string{name, strconv.Itoa(len(photos))}, photos, queries)...)
	check(json.Unmarshal([]byte(output), &answers))
	return answers
}

// askMethod searches with one of nearset's own neural methods, by the plain likeness of each pair.
func (b *bench) askMethod(method string, photos, queries []string) (answers peerAnswers) {
	s, album := b.neuralSite(), b.album(photos, len(photos))
	_, spent := s.index(len(photos), album.folder, "--name", "c", "--methods", method)
	answers.Indexing = per(spent.cpu, len(photos)).Seconds()
	server := s.serve()
	defer server.stop()
	before := server.cpu()
	for _, data := range readAll(queries) {
		query := tasks.Query{Example: tasks.Example{Image: data}, K: 1, Params: tasks.Params{"rerank": "0"}}
		best := postJSON[tasks.Answer](b, server.url+"c/search", must(json.Marshal(query))).Matches[0]
		answers.Best = append(answers.Best, slices.Index(album.copies, filepath.Join(album.folder, best.Key)))
		answers.Scores = append(answers.Scores, float64(best.Score))
	}
	answers.Checking = per(server.cpu()-before, len(queries)).Seconds()
	return answers
}

// printRecall takes our two finders first.
func (b *bench) printRecall(prefix string, set edits, finders []finder) {
	const leastOfAKind = 80
	for i, kind := range set.kinds {
		if slices.Index(set.kinds, kind) == i {
			isOfKind := func(i int) bool { return set.kinds[i] == kind }
			b.print(recallRow(prefix+kind, finders, isOfKind, []float64{leastOfAKind, leastOfAKind}))
		}
	}
	b.print(recallRow(prefix+"all "+set.name, finders, func(int) bool { return true }, set.targets))
}

func recallRow(name string, finders []finder, counts func(i int) bool, targets []float64) row {
	r := row{work: name, target: fmt.Sprintf("≥ %g%%, %g%% found", targets[0], targets[1])}
	var figures []string
	for place, f := range finders {
		found, all := 0, 0
		for i := range f.found {
			if !counts(i) {
				continue
			}
			all++
			if f.found[i] {
				found++
			}
		}
		figures = append(figures, fmt.Sprintf("%s %d/%d", f.name, found, all))
		r.missed = r.missed || (place < len(targets) && float64(100*found) < targets[place]*float64(all))
	}
	r.ours = strings.Join(figures[:len(targets)], ", ")
	r.peer = strings.Join(figures[len(targets):], ", ")
	return r
}
