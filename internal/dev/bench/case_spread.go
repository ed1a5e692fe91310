package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

func spreadMatrix(b *bench) {
	n, s := b.scaled(wangSize, 100), b.bucketSite(testenv.MinIO(b), "store")
	s.index(n, b.album(b.wang(n), n).folder, "--name", "c", "--threads", "0", "--methods", "tnm")
	work := "`tnm` matrix of " + count(n) + " Wang photos"

	var alone rival
	var first []byte
	for workers := 1; workers <= 3; workers++ {
		c, out := s.cluster(workers), filepath.Join(b.TempDir(), "tnm.npy")
		result, spent := c.matrix("tnm", n, out)
		scores := must(os.ReadFile(out))
		switch workers {
		case 1:
			alone, first = rival{"one worker", spent.wall}, scores
			b.note(work+", per pair", brief(per(c.workers[0].cpu(), pairsOf(n))))
			b.share(work+": exact pairs", 2*pairsOf(n)-int(result.Estimated), 2*pairsOf(n), 99.9)
		case 2:
			b.faster(work+" on two workers, wall", spent.wall, alone, 1.8)
		}
		c.stop()
		require(bytes.Equal(scores, first), "%d workers give another matrix than one", workers)
	}
	b.print(row{work: work + " from one, two and three workers", target: "the same bytes", ours: fmt.Sprintf("the same %s bytes", count(len(first)))})
}
