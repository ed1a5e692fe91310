package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

// Each figure is over this many plantings.
const plantings = 5

// foreignSets says where each labelled set's foreign images come from. Wang and Corel-5k share photos.
var foreignSets = map[string]string{"wang": "imagenette", "imagenette": "wang", "corel5k": "imagenette"}

// auditMethods are fusion, and dinov2 as imported vectors, so that no photo is embedded twice.
var auditMethods = []struct {
	name, stored                     string
	found, right, foreignAmongTheTop float64 // targets, in percent
}{{"dinov2", "embedded", 95, 90, 90}, {name: "fusion", stored: "fusion"}}

// planting is a collection of files from the labelled sets, whose keys are SET/CLASS/FILE.
type planting struct {
	site
	folder string
}

func (p planting) key(file string) string { return filepath.ToSlash(must(filepath.Rel(p.data, file))) }

func (p planting) add(files []string) {
	for _, file := range files {
		harness.Write(p, p.folder, p.key(file), must(os.ReadFile(file)))
	}
	nearset[tasks.IndexResult](p.site, "index", p.folder, "--name", "c", "--full") // as if they had been there from the start
}

// importVectors gives the collection the dinov2 vectors of a set. Those of absent files are passed over.
func (p planting) importVectors(set string) {
	stem := p.embedded(set)
	var keys []string
	check(json.Unmarshal(must(os.ReadFile(stem+".keys.json")), &keys))
	list := filepath.Join(p.TempDir(), "keys.txt")
	check(os.WriteFile(list, []byte(set+"/"+strings.Join(keys, "\n"+set+"/")), 0o644))
	execute(p.command("import", "c", stem+".npy", "--keys", list, "--method", "embedded", "--skip-unknown"))
}

func (p planting) findings(kind tasks.FindingKind, flags ...string) (keys []string) {
	result, _ := nearset[tasks.AuditResult](p.site, append([]string{"audit", "c"}, flags...)...)
	for _, finding := range result.Findings {
		if finding.Kind == kind {
			keys = append(keys, finding.Key)
		}
	}
	return keys
}

func labelsAndOutliers(b *bench) {
	for _, set := range []string{"wang", "imagenette", "corel5k"} {
		p, files := planting{b.folderSite(b.TempDir()), b.TempDir()}, b.half(set, reportingHalf, 2)
		p.add(files)
		p.importVectors(set)
		p.wrongLabels(set, files)
		p.foreignImages(set, len(files)/50)
	}
}

// wrongLabels gives one image in twenty another class, at random.
func (p planting) wrongLabels(set string, files []string) {
	classes := map[string]bool{}
	for _, file := range files {
		classes[path.Dir(p.key(file))] = true
	}
	names := slices.Sorted(maps.Keys(classes))
	outcomes := make([]verdicts, len(auditMethods))
	for seed := range uint64(plantings) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, wrong := "key,label\n", map[string]bool{}
		for place, i := range random.Perm(len(files)) {
			key := p.key(files[i])
			class := slices.Index(names, path.Dir(key))
			if place < len(files)/20 {
				class = (class + 1 + random.IntN(len(names)-1)) % len(names)
				wrong[key] = true
			}
			table += key + "," + names[class] + "\n"
		}
		labels := filepath.Join(p.TempDir(), "labels.csv")
		check(os.WriteFile(labels, []byte(table), 0o644))
		for m, method := range auditMethods {
			flagged := p.findings(tasks.Mislabelled, "--method", method.stored, "--labels", labels)
			for _, file := range files {
				outcomes[m].count(slices.Contains(flagged, p.key(file)), wrong[p.key(file)])
			}
		}
	}
	for m, method := range auditMethods {
		v, work := outcomes[m], fmt.Sprintf("5%% wrong labels in %s, `%s`: ", set, method.name)
		p.share(work+"found", v.found, v.found+v.missed, method.found)
		p.share(work+"flags that are right", v.found, v.found+v.wrong, method.right)
	}
}

func (p planting) foreignImages(set string, count int) {
	other := foreignSets[set]
	candidates := p.half(other, reportingHalf, 2)
	found := make([]int, len(auditMethods))
	for seed := range uint64(plantings) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
		check(os.RemoveAll(filepath.Join(p.folder, other)))
		p.add(candidates[:count])
		p.importVectors(other)
		for m, method := range auditMethods {
			for _, key := range p.findings(tasks.Outlier, "--method", method.stored, "--outliers", strconv.Itoa(2*count)) {
				if strings.HasPrefix(key, other+"/") {
					found[m]++
				}
			}
		}
	}
	for m, method := range auditMethods {
		work := fmt.Sprintf("2%% of %s in %s, `%s`: among the top 4%% of outliers", other, set, method.name)
		p.share(work, found[m], plantings*count, method.foreignAmongTheTop)
	}
}
