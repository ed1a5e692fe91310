package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nearset-search/nearset/tasks"
)

func nearSetPairs(b *bench) {
	fuzzy := []string{"bfnm", "it2fnm1", "it2fnm2", "it2fnm3"}
	n, s, folder := b.scaled(250, 40), b.folderSite(b.TempDir()), b.TempDir()
	photos := b.album(b.wang(n), n)
	s.index(n, photos.folder, "--name", "c", "--threads", "0", "--methods", "tnm,"+strings.Join(fuzzy, ","))
	perPair := func(repeated *bench, method string) time.Duration {
		return per(repeated.best(func() cost {
			_, spent := s.matrix(method, n, filepath.Join(folder, method+".npy"))
			return spent
		}).cpu, pairsOf(n))
	}
	work := func(method string) string { return fmt.Sprintf("`%s` matrix of %d Wang photos, per pair", method, n) }
	tnm := perPair(b, "tnm")

	descriptions, described := make([]json.RawMessage, n), filepath.Join(folder, "descriptions.json")
	for i, file := range photos.copies {
		descriptions[i], _ = nearset[json.RawMessage](s, "describe", file, "--method", "tnm")
	}
	check(os.WriteFile(described, must(json.Marshal(descriptions)), 0o600))
	igraph := b.peerTime("cliques", described, filepath.Join(folder, "tnm.npy"), strconv.Itoa(b.scaled(1500, 100)))
	b.faster(work("tnm"), tnm, rival{"igraph", igraph}, 30)

	for _, method := range fuzzy {
		b.slower(work(method), perPair(b.once(), method), rival{"`tnm`", tnm}, 4)
	}
}

func pairsOf(n int) int { return n * (n - 1) / 2 }

func (s site) matrix(method string, n int, out string) (tasks.MatrixResult, cost) {
	result, spent := nearset[tasks.MatrixResult](s, "matrix", "c", "--method", method, "--out", out)
	require(result.Rows == n && result.Columns == n, "wanted a matrix of %d images, and got %+v", n, result)
	return result, spent
}
