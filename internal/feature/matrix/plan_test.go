package matrix

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/tasks"
)

func gridOf(rows, columns int, against string, pairCost time.Duration) Grid {
	return Grid{PairCost: pairCost, Rows: images{Count: rows}, Columns: images{Collection: against, Count: columns}}
}

func TestCutsBoundMemoryAndWork(t *testing.T) {
	for _, pairCost := range []time.Duration{20, time.Microsecond, 200 * time.Microsecond} {
		for _, g := range []Grid{
			gridOf(1, 1, "", pairCost), gridOf(1000, 1000, "", pairCost), gridOf(31_000, 31_000, "", pairCost),
			gridOf(1000, 1_000_000, "other", pairCost), gridOf(1_000_000, 3, "other", pairCost),
		} {
			g.cutTiles()
			work := time.Duration(g.Height*g.Width) * pairCost
			if g.Height < 1 || g.Width < 1 || g.bandBytes() > 4*bandCells || work > 2*time.Second {
				t.Errorf("%+v has bands of %d bytes, and tiles of %s", g, g.bandBytes(), work)
			}
			if g.Cost() > 10*time.Second && work > g.Cost()/90 {
				t.Errorf("%+v has tiles of %s, too large a share of %s", g, work, g.Cost())
			}
		}
	}
}

func TestLargeDenseMatricesAreRefused(t *testing.T) {
	if err := checkDense(gridOf(31_622, 31_622, "", 1), tasks.NPY); err != nil {
		t.Error(err)
	}
	for format, size := range map[tasks.Format]string{tasks.NPY: "40 GB", tasks.CSV: "100 GB"} {
		err := checkDense(gridOf(100_000, 100_000, "", 1), format)
		if !errors.Is(err, tasks.ErrInvalid) || !strings.Contains(err.Error(), size) || !strings.Contains(err.Error(), "--top") {
			t.Errorf("%s: %v", format, err)
		}
	}
}
