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

// editedCopy is a file that was made from a photo.
type editedCopy struct{ kind, photo, file string }

const hard, mild = "hard edits", "mild edits"

// finder is one way to look for copies, and the files that it has led back to their photos.
type finder struct {
	name  string
	found map[string]bool
}

func editedCopies(b *bench) {
	photos := b.halfOfPhotos()
	sets := map[string][]editedCopy{hard: b.hardCopies(photos)}
	var originals []string
	for _, c := range sets[hard] {
		originals = append(originals, c.photo)
	}
	sets[mild] = b.mildCopies(originals)
	strangers := slices.DeleteFunc(photos, func(photo string) bool { return slices.Contains(originals, photo) })
	strangers = strangers[:min(len(strangers), len(originals))]

	s := b.folderSite(b.TempDir())
	all := slices.Concat(sets[hard], sets[mild])
	checked, falselySeen := s.checkCopies(originals, all, strangers)
	job := finder{"`duplicates`", map[string]bool{}}
	for _, name := range []string{hard, mild} {
		s.groupCopies(name, sets[name], job.found)
	}
	finders := []finder{checked, job}
	for _, peer := range []string{"pHash", "PDQ", "SIFT"} {
		finders = append(finders, b.peerFinder(peer, originals, all, strangers, falselySeen))
	}
	b.printRecall(hard, sets[hard], finders, 97, 92)
	b.printRecall(mild, sets[mild], finders, 98, 98)
}

// halfOfPhotos returns every second photo of Wang and Imagenette. Thresholds are chosen on one half, and reported on the other.
func (b *bench) halfOfPhotos() (half []string) {
	all := slices.Concat(glob(b.data, "imagenette", "*", "*"), b.wang(wangSize))
	for i, photo := range all {
		if (i%2 == 0) == b.tuning {
			half = append(half, photo)
		}
	}
	return half
}

func (b *bench) hardCopies(photos []string) (copies []editedCopy) {
	folder := b.edits
	if folder == "" {
		folder = b.TempDir()
	}
	list := filepath.Join(folder, "copies.tsv")
	if _, err := os.Stat(list); err != nil {
		b.peerOn(cmp.Or(b.augly, b.python), "edits", append([]string{folder, strconv.Itoa(b.scaled(30, 2))}, photos...)...)
	}
	for line := range strings.Lines(string(must(os.ReadFile(list)))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		copies = append(copies, editedCopy{kind: fields[0], photo: fields[1], file: fields[2]})
	}
	return copies
}

func (b *bench) mildCopies(photos []string) (copies []editedCopy) {
	folder := b.TempDir()
	for i, photo := range photos {
		kind, name := edit.Kinds[i%len(edit.Kinds)], fmt.Sprint(i, ".jpg")
		harness.Write(b, folder, name, specimen.JPEG(edit.Apply(specimen.Decode(must(os.ReadFile(photo))), kind, uint64(i)), 90))
		copies = append(copies, editedCopy{kind: string(kind), photo: photo, file: filepath.Join(folder, name)})
	}
	return copies
}

// collect indexes some files as a new collection, and returns the place in files of each key.
func (s site) collect(name string, files []string) map[string]int {
	folder, places := s.TempDir(), map[string]int{}
	for i, data := range readAll(files) {
		harness.Write(s, folder, keyOf(i), data)
		places[keyOf(i)] = i
	}
	s.index(len(files), folder, "--name", name, "--methods", "cch")
	return places
}

// checkCopies also returns how many of the strangers were called seen.
func (s site) checkCopies(originals []string, copies []editedCopy, strangers []string) (_ finder, falselySeen int) {
	places := s.collect("originals", originals)
	var hardFiles []string
	for _, c := range copies[:len(originals)] {
		hardFiles = append(hardFiles, c.file)
	}
	s.collect("edits", hardFiles)
	server, url := s.start("serving on ", "serve", "--listen", "127.0.0.1:0")
	defer server.stop()

	checked, before := finder{"`check`", map[string]bool{}}, server.cpu()
	for _, c := range copies {
		checked.found[c.file] = slices.ContainsFunc(s.check(url, "originals", must(os.ReadFile(c.file))).Matches, func(m tasks.CheckMatch) bool {
			return originals[places[m.Key]] == c.photo && m.Relation.Within(tasks.RelationEdited)
		})
	}
	s.note(fmt.Sprintf("`check` a copy against %s photos", count(len(originals))), brief(per(server.cpu()-before, len(copies))))

	before = server.cpu()
	for _, photo := range strangers {
		if result := s.check(url, "originals", must(os.ReadFile(photo))); result.Seen {
			fmt.Fprintln(os.Stderr, "seen:", photo, originals[places[result.Matches[0].Key]])
			falselySeen++
		}
	}
	s.note("`check` another photo", fmt.Sprintf("%s; %d of %d seen", brief(per(server.cpu()-before, len(strangers))), falselySeen, len(strangers)))

	seen := 0
	for i, file := range hardFiles {
		if result := s.check(url, "edits", must(json.Marshal(tasks.CheckRequest{Key: keyOf(i)}))); result.Seen {
			fmt.Fprintln(os.Stderr, "seen:", file, result.Matches[0].Key)
			seen++
		}
	}
	s.note("`check` a hard edit against those of other photos, which share its template or overlay", fmt.Sprintf("%d of %d seen", seen, len(hardFiles)))
	return checked, falselySeen
}

func (b *bench) check(server, collection string, body []byte) tasks.CheckResult {
	return postJSON[tasks.CheckResult](b, server+"/v1/collections/"+collection+"/check", body)
}

// groupCopies runs duplicates on some copies and their photos.
func (s site) groupCopies(name string, copies []editedCopy, found map[string]bool) {
	var files []string
	for _, c := range copies {
		files = append(files, c.photo, c.file)
	}
	collection := strings.ReplaceAll(name, " ", "-")
	places := s.collect(collection, files)
	result, _ := nearset[tasks.DuplicatesResult](s, "duplicates", collection)
	pairs, wrong := 0, 0
	for _, group := range result.Groups {
		keeper := places[group.Keys[0]]
		for _, key := range group.Keys[1:] {
			pairs++
			if places[key]/2 != keeper/2 {
				fmt.Fprintln(os.Stderr, "paired:", files[keeper], files[places[key]])
				wrong++
			}
			if partner := keyOf(places[key] ^ 1); slices.Contains(group.Keys, partner) {
				found[copies[places[key]/2].file] = true
			}
		}
	}
	s.print(row{work: "`duplicates` on " + name + ": pairs that join two photos", target: "≤ 1 in 200", ours: fmt.Sprintf("%d of %d", wrong, pairs), missed: 200*wrong > pairs})
}

// peerFinder gives a peer the lowest threshold at which it calls no more strangers seen than we do.
func (b *bench) peerFinder(name string, originals []string, copies []editedCopy, strangers []string, falselySeen int) finder {
	queries := slices.Clone(strangers)
	for _, c := range copies {
		queries = append(queries, c.file)
	}
	var answer struct {
		Indexing, Checking float64 // seconds for one image
		Best               []int
		Scores             []float64
	}
	check(json.Unmarshal([]byte(b.peer("copies", slices.Concat([]string{name, strconv.Itoa(len(originals))}, originals, queries)...)), &answer))
	b.print(row{work: name + ": index a photo; check an image", peer: brief(seconds(answer.Indexing)) + "; " + brief(seconds(answer.Checking))})

	ofStrangers := slices.Sorted(slices.Values(answer.Scores[:len(strangers)]))
	threshold := ofStrangers[max(len(strangers)-1-falselySeen, 0)]
	peer := finder{name, map[string]bool{}}
	for i, c := range copies {
		query := len(strangers) + i
		peer.found[c.file] = answer.Scores[query] > threshold && originals[answer.Best[query]] == c.photo
	}
	return peer
}

// printRecall takes the targets of the first two finders, which are ours.
func (b *bench) printRecall(name string, copies []editedCopy, finders []finder, targets ...float64) {
	const leastOfAKind = 80
	var kinds []string
	byKind := map[string][]editedCopy{}
	for _, c := range copies {
		if byKind[c.kind] == nil {
			kinds = append(kinds, c.kind)
		}
		byKind[c.kind] = append(byKind[c.kind], c)
	}
	for _, kind := range kinds {
		b.print(recallRow(kind, byKind[kind], finders, []float64{leastOfAKind, leastOfAKind}))
	}
	b.print(recallRow("all "+name, copies, finders, targets))
}

func recallRow(name string, copies []editedCopy, finders []finder, targets []float64) row {
	r := row{work: fmt.Sprintf("Found of %d: %s", len(copies), name), target: fmt.Sprintf("≥ %g%%, %g%%", targets[0], targets[1])}
	var figures []string
	for i, f := range finders {
		found := 0
		for _, c := range copies {
			if f.found[c.file] {
				found++
			}
		}
		percent := 100 * float64(found) / float64(len(copies))
		figures = append(figures, fmt.Sprintf("%s %s%%", f.name, figure(percent)))
		r.missed = r.missed || (i < len(targets) && percent < targets[i])
	}
	r.ours, r.peer = strings.Join(figures[:len(targets)], ", "), strings.Join(figures[len(targets):], ", ")
	return r
}
