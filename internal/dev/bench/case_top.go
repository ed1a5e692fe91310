package main

import (
	"path/filepath"
	"strconv"

	"github.com/nearset-search/nearset/tasks"
)

func topOfAll(b *bench) {
	b.besideFlatIndex(b.scaled(50_000, 1000), 4)
	b.besideFlatIndex(b.scaled(5000, 300), noTarget)
}

func (b *bench) besideFlatIndex(n int, target float64) {
	s := b.folderSite(b.TempDir())
	s.synthesize("c", n)
	faiss, work := rival{"FAISS", b.peerTime("neighbours", strconv.Itoa(n))}, "Top 20 of each of "+count(n)+" images"
	b.faster(work, b.best(func() cost { return s.top20(n) }).cpu, faiss, target)
	b.faster(work+", as CSV", b.best(func() cost { return s.top20(n, "--out", filepath.Join(b.TempDir(), "top.csv")) }).cpu, faiss, noTarget)
	b.faster(work+", with `--rerank`", s.top20(n, "--rerank").cpu, faiss, noTarget)
}

func (s site) top20(n int, flags ...string) cost {
	result, spent := nearset[tasks.MatrixResult](s, append([]string{"matrix", "c", "--top", "20"}, flags...)...)
	require(result.Rows == n && result.Top == 20, "wanted the top 20 of %d images, and got %+v", n, result)
	return spent
}
