package main

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/tasks"
)

// The audit's thresholds were chosen on the files at even places, and are reported on the others.
const tuningHalf, reportingHalf = 0, 1

// half returns every step-th file of a labelled set, starting with the first or the second.
func (s *suite) half(set string, first, step int) (files []string) {
	all := glob(s.data, set, "*", "*")
	for i := first; i < len(all); i += step {
		files = append(files, all[i])
	}
	return files
}

// verdicts counts a detector's flags against the truth.
type verdicts struct{ found, missed, wrong int }

func (v *verdicts) count(flagged, faulty bool) {
	switch {
	case flagged && faulty:
		v.found++
	case flagged:
		v.wrong++
	case faulty:
		v.missed++
	}
}

func (v verdicts) f1() float64 { return float64(2*v.found) / float64(2*v.found+v.missed+v.wrong) }

type cleanVisionReport struct {
	Seconds float64
	Images  []cleanVisionImage
}

type cleanVisionImage struct {
	Key    string
	Scores map[tasks.FindingKind]float64
	Flags  map[tasks.FindingKind]bool
}

func (i cleanVisionImage) has(kind tasks.FindingKind) bool { return path.Dir(i.Key) == string(kind) }

func (b *bench) cleanVision(folder string) (report cleanVisionReport) {
	check(json.Unmarshal([]byte(b.peer("cleanvision", folder)), &report))
	return report
}

// f1 judges flags for one fault. An image with another planted fault is left out:
// CleanVision may rightly call a dark picture blurry too, and is not charged for it.
func (r cleanVisionReport) f1(kind tasks.FindingKind, flagged func(cleanVisionImage) bool) float64 {
	var v verdicts
	for _, image := range r.Images {
		if image.has(kind) || !slices.ContainsFunc(tasks.FindingKinds, image.has) {
			v.count(flagged(image), image.has(kind))
		}
	}
	return v.f1()
}

func (r cleanVisionReport) f1Below(kind tasks.FindingKind, threshold float64) float64 {
	return r.f1(kind, func(image cleanVisionImage) bool { return image.Scores[kind] <= threshold })
}

// bestThreshold is the score of the faulty image that gives the best F1.
func (r cleanVisionReport) bestThreshold(kind tasks.FindingKind) float64 {
	faulty := slices.DeleteFunc(slices.Clone(r.Images), func(image cleanVisionImage) bool { return !image.has(kind) })
	return slices.MaxFunc(faulty, func(a, b cleanVisionImage) int {
		return cmp.Compare(r.f1Below(kind, a.Scores[kind]), r.f1Below(kind, b.Scores[kind]))
	}).Scores[kind]
}

func (b *bench) plantFaults(half int) (folder string) {
	folder = b.TempDir()
	b.peer("faults", slices.Concat([]string{folder}, b.half("wang", half, 2), b.half("imagenette", half, 2), b.half("corel5k", half, 10))...)
	return folder
}

func badPictures(b *bench) {
	folder := b.plantFaults(reportingHalf)
	peer, tuning := b.cleanVision(folder), b.cleanVision(b.plantFaults(tuningHalf))
	s := b.folderSite(b.TempDir())
	s.index(len(peer.Images), folder, "--name", "c")
	audit, _ := nearset[tasks.AuditResult](s, "audit", "c")

	for _, kind := range []tasks.FindingKind{tasks.Blurry, tasks.Dark, tasks.Bright, tasks.Blank} {
		ours := peer.f1(kind, func(image cleanVisionImage) bool {
			return slices.ContainsFunc(audit.Findings, func(f tasks.Finding) bool { return f.Kind == kind && f.Key == image.Key })
		})
		plain := peer.f1(kind, func(image cleanVisionImage) bool { return image.Flags[kind] })
		tuned := peer.f1Below(kind, tuning.bestThreshold(kind))
		b.print(row{
			work: fmt.Sprintf("F1 for %s, among %s images", kind, count(len(peer.Images))), target: "≥ CleanVision's",
			ours: fmt.Sprintf("%.3f", ours), peer: fmt.Sprintf("CleanVision %.3f, tuned %.3f", plain, tuned), missed: ours < max(plain, tuned),
		})
	}
}

func auditSpeed(b *bench) {
	files := glob(b.data, "large", "*.jpg")
	peer := rival{"CleanVision", seconds(b.cleanVision(b.album(files, len(files)).folder).Seconds)}
	photos := b.album(files, b.scaled(20, 2)*len(files))
	s := b.folderSite(b.TempDir())
	_, indexing := s.index(photos.size, photos.folder, "--name", "c")
	_, auditing := nearset[tasks.AuditResult](s, "audit", "c")
	b.faster(fmt.Sprintf("Index and audit %d camera JPEGs, per image", photos.size), per(indexing.cpu+auditing.cpu, photos.size), peer, 5)

	large := b.scaled(100_000, 1000)
	s.synthesize("large", large)
	s.timeAudit(large, registry.Default)
	s.importMadeUpVectors("large", large, "wide", 384)
	s.timeAudit(large, "wide")
}

func (s site) timeAudit(images int, method string) {
	c := s.cluster(1)
	defer c.stop()
	nearset[tasks.AuditResult](c.site, "audit", "large", "--method", method, "--labels", "folders")
	work := fmt.Sprintf("Audit %s images with labels, by `%s`", count(images), method)
	s.sooner(work+": the worker's CPU", c.workers[0].cpu(), 30*time.Second)
	s.underGigabyte(work+": its memory", c.workers[0].peak())
}

// importMadeUpVectors scatters vectors about a thousand centres, as closely as dinov2's lie within a class.
func (s site) importMadeUpVectors(collection string, images int, method string, dimensions int) {
	const centres = 1000
	random := rand.New(rand.NewPCG(1, 1))
	middles := make([]float32, centres*dimensions)
	for i := range middles {
		middles[i] = float32(random.NormFloat64())
	}
	array := npy.Header("<f4", images, dimensions)
	var keys []byte
	for i := range images {
		keys = append(keys, keyOf(i)+"\n"...)
		for _, middle := range middles[random.IntN(centres)*dimensions:][:dimensions] {
			array = binary.LittleEndian.AppendUint32(array, math.Float32bits(middle+float32(random.NormFloat64())))
		}
	}
	folder := s.TempDir()
	harness.Write(s, folder, "vectors.npy", array)
	harness.Write(s, folder, "keys.txt", keys)
	execute(s.command("import", collection, path.Join(folder, "vectors.npy"), "--keys", path.Join(folder, "keys.txt"), "--method", method))
}
