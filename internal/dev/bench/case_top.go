package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"

	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

func topOfAll(b *bench) {
	b.besideFlatIndex(b.scaled(50_000, 1000), 6, 3)
	b.besideFlatIndex(b.scaled(5000, 300), noTarget, noTarget)
	b.topOfIdenticalFiles()
}

func (b *bench) besideFlatIndex(n int, target, rerankTarget float64) {
	s, work := b.collageSite(n), "Top 20 of each of "+count(n)+" images"
	_, signatures := b.signedCollages(n)
	faiss := rival{"FAISS's flat index", b.peerTime("neighbours", b.fileOf(signatures))}
	plain := b.best(func() cost { return s.top20(n) }).cpu
	b.faster(work, plain, faiss, target)
	b.faster(work+", as CSV", b.best(func() cost { return s.top20(n, "--out", filepath.Join(b.TempDir(), "top.csv")) }).cpu, faiss, noTarget)
	b.faster(work+", with `--exhaustive`", b.best(func() cost { return s.top20(n, "--exhaustive") }).cpu, faiss, noTarget)
	b.slower(work+", with `--rerank`", b.best(func() cost { return s.top20(n, "--rerank") }).cpu, rival{"without", plain}, rerankTarget)
	s.topRecall(work, n)
}

func topOfMillion(b *bench) {
	n := b.scaled(million, 50_000)
	s, work := b.collageSite(n), "Top 20 of each of "+count(n)+" images"
	_, signatures := b.signedCollages(n + heldOutQueries)
	lists := b.vectorPeer("lists", signatures, fusionDimensions)
	spent := s.topRecall(work, n)
	b.faster(work, spent.cpu, rival{"FAISS, " + lists.ManySettings + ":", seconds(lists.Many * float64(n))}, 2)
}

// topRecall holds some rows of a matrix against the largest dot products, and returns what the matrix cost.
func (s site) topRecall(work string, n int) cost {
	stem := filepath.Join(s.TempDir(), "top")
	spent := s.top20(n, "--out", stem+".npy")
	file := must(os.ReadFile(stem + ".neighbours.npy"))
	neighbours := make([]int32, n*tasks.DefaultK)
	must(binary.Decode(file[len(file)-4*len(neighbours):], le, neighbours))

	_, rows := s.signedCollages(n)
	var queries []byte
	var found [][]int32
	for turn := range 2000 {
		row := rowOf(turn, n)
		queries = append(queries, rows[row*fusionDimensions:][:fusionDimensions]...)
		found = append(found, neighbours[row*tasks.DefaultK:][:tasks.DefaultK])
	}
	const itself = 1
	s.share(work+": recall", countTrue(queries, rows, found, itself+tasks.DefaultK), len(found)*tasks.DefaultK, 98)
	return spent
}

// topOfIdenticalFiles doubles their number, which would take four times as long if the time were quadratic.
func (b *bench) topOfIdenticalFiles() {
	timeOf := func(n int) cost {
		s := b.folderSite(b.TempDir())
		s.publishCollages("c", b.TempDir(), n, func(i int, row *index.Row, _ [][]byte) {
			*row = rowWith(i, bytes.Repeat([]byte{26}, fusionDimensions))
		})
		return b.best(func() cost { return s.top20(n) })
	}
	n := b.scaled(20_000, 500)
	b.slower("Top 20 of each of "+count(n)+" identical files", timeOf(n).cpu, rival{"half as many", timeOf(n / 2).cpu}, 2.2)
}

func (s site) top20(n int, flags ...string) cost {
	result, spent := nearset[tasks.MatrixResult](s, append([]string{"matrix", "c", "--top", "20"}, flags...)...)
	require(result.Rows == n && result.Top == 20, "wanted the top 20 of %d images, and got %+v", n, result)
	return spent
}
