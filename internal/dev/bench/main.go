// Command bench times the nearset binary beside its peers, and prints the rows of
// docs/performance.md. It runs on Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/klauspost/cpuid/v2"
)

type benchCase struct {
	name, summary string
	run           func(*bench)
}

var cases = []benchCase{
	{"large", "indexing camera JPEGs, beside libjpeg-turbo", largePhotos},
	{"small", "indexing small files, beside pHash", smallPhotos},
	{"formats", "decoding PNG, WebP, AVIF and HEIC, beside their libraries", otherFormats},
	{"neural", "indexing with dinov2, beside Pillow and ONNX Runtime", neuralSpeed},
	{"precision", "dinov2's precision, beside float32 and exact cosine", neuralPrecision},
	{"candidates", "the best 20 of a million vectors, beside FAISS's lists and usearch", nearestCandidates},
	{"query", "a whole query through each interface, beside the release", oneQuery},
	{"huge", "a query of ten million images, and the server's memory", tenMillion},
	{"cold", "their first answer from a store that answers late, and an update", tenMillionFarAway},
	{"top", "every image's top 20, beside FAISS", topOfAll},
	{"top-million", "the same of a million, beside FAISS's lists", topOfMillion},
	{"pairs", "near-set matrices, beside igraph", nearSetPairs},
	{"spread", "one matrix from one, two and three workers", spreadMatrix},
	{"unchanged", "a reindex with nothing to do, beside the listing", unchangedSource},
	{"distant", "indexing from a store that answers late", distantStore},
	{"busy", "queued queries while the workers index", busyWorkers},
	{"memory", "the workers' memory in large jobs", workerMemory},
	{"copies", "the edits that check and duplicates see through, beside pHash, PDQ, SIFT and dinov2", editedCopies},
	{"growth", "check and duplicates among many images", manyImages},
	{"crowds", "check and duplicates among identical files, and among the frames of one scene", crowds},
	{"lookalikes", "false matches among products, and among photos that share a logo or a page", lookalikes},
	{"pictures", "the audit's bad pictures, beside CleanVision", badPictures},
	{"labels", "the audit's wrong labels and outliers", labelsAndOutliers},
	{"audit", "the audit's speed, beside CleanVision", auditSpeed},
	{"fleet", "what many workers ask of Redis and the store", largeFleet},
}

// suite is what all cases share.
type suite struct {
	data, python, binary string
	scale                float64

	augly, cache, released string
	images, rivals         string
	tuning                 bool

	folder string // lasts as long as the run
}

// bench is one case being run.
type bench struct {
	*suite
	*scope
	repeats int
}

func main() {
	var s suite
	flag.StringVar(&s.data, "data", os.Getenv("NEARSET_TEST_DATA"), "the `folder` that holds wang, large and formats")
	flag.StringVar(&s.python, "python", "python3", "the `Python` that has the peers")
	flag.StringVar(&s.binary, "nearset", "", "the `binary` to time; by default, one is built as for a release")
	flag.StringVar(&s.augly, "augly", "", "the `Python` that has AugLy, if that is another")
	flag.StringVar(&s.cache, "cache", "", "a `folder` that keeps from run to run what is costly to make and is not timed: copies, vectors, large collections and the peers' indexes")
	flag.BoolVar(&s.tuning, "tuning", false, "make the copies of the half of the photos that thresholds are chosen on")
	flag.StringVar(&s.released, "released", "", "the `binary` of release 0.1.0, to time its queries and duplicates too")
	flag.StringVar(&s.images, "images", "100000,1000000", "the `sizes` of the case growth's collections")
	flag.StringVar(&s.rivals, "rivals", "pHash,PDQ,SIFT,dinov2", "the `peers` of the case copies")
	flag.Float64Var(&s.scale, "scale", 1, "shrink the inputs by this `factor`; targets are judged only at 1")
	repeats := flag.Int("repeats", 3, "take the best of this `many` runs")
	flag.Usage = usage
	flag.Parse()

	chosen := slices.DeleteFunc(slices.Clone(cases), func(c benchCase) bool {
		return flag.NArg() > 0 && !slices.Contains(flag.Args(), c.name)
	})
	if len(chosen) < flag.NArg() || s.data == "" || *repeats < 1 || !(s.scale > 0 && s.scale <= 1) {
		usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := within(ctx, func(whole *scope) { (&bench{&s, whole, *repeats}).run(chosen) })
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: go run ./internal/dev/bench -data FOLDER [flags] [CASE…]")
	flag.PrintDefaults()
	fmt.Fprintln(os.Stderr, "cases:")
	for _, c := range cases {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", c.name, c.summary)
	}
}

func (b *bench) run(chosen []benchCase) {
	b.folder = b.TempDir()
	if b.binary == "" {
		b.binary = filepath.Join(b.folder, "nearset")
		build := exec.CommandContext(b.ctx, "go", "build", "-tags", "nodynamic", "-o", b.binary, "github.com/nearset-search/nearset/cmd/nearset")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		execute(build)
	}
	fmt.Printf("%s, %d threads, AVX2 %t, AVX-512 VNNI %t; %s; %s; scale %g\n\n", cpuid.CPU.BrandName, runtime.NumCPU(),
		cpuid.CPU.Has(cpuid.AVX2), cpuid.CPU.Has(cpuid.AVX512VNNI), runtime.Version(), b.peer("versions"), b.scale)
	fmt.Println(tableHead)

	var failed []string
	for _, c := range chosen {
		began := time.Now()
		if err := within(b.ctx, func(own *scope) { c.run(&bench{b.suite, own, b.repeats}) }); err != nil {
			check(b.ctx.Err())
			fmt.Fprintf(os.Stderr, "%s failed: %v\n", c.name, err)
			failed = append(failed, c.name)
		}
		fmt.Fprintf(os.Stderr, "%s took %s\n", c.name, time.Since(began).Round(time.Second))
	}
	require(len(failed) == 0, "these cases failed: %v", failed)
}

// once returns the case without repeats, for work that is long enough to be steady.
func (b *bench) once() *bench { return &bench{b.suite, b.scope, 1} }

// scaled shrinks a count for a quick run, but not below least.
func (s *suite) scaled(count, least int) int { return max(least, int(float64(count)*s.scale)) }

// span shrinks a time for a quick run, but not below a fifth.
func (s *suite) span(d time.Duration) time.Duration {
	return time.Duration(float64(d) * max(s.scale, 0.2))
}
