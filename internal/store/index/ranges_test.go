package index

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"github.com/nearset-search/nearset/storage"
)

func TestRangesGiveTheirContentOrDamage(t *testing.T) {
	x, _ := newIndex(t)
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 1))
	contents := map[Ref][]byte{}
	var ranges []Range
	for _, size := range []int64{1, pageSize, pageSize + 1, 5*pageSize - 3} {
		content := make([]byte, size)
		for i := range content {
			content[i] = byte(random.Uint32())
		}
		ref := must(x.WritePaged(ctx, content))
		contents[ref] = content
		ranges = append(ranges, Range{ref, 0, size}, Range{ref, size, 0})
		for range 40 {
			offset := random.Int64N(size)
			ranges = append(ranges, Range{ref, offset, random.Int64N(size - offset + 1)})
		}
	}
	// The second readRanges finds the pages that the first has cached.
	for _, read := range []func(context.Context, []Range) ([][]byte, error){x.FetchRanges, x.readRanges, x.readRanges} {
		for i, got := range must(read(ctx, ranges)) {
			if r := ranges[i]; !bytes.Equal(got, contents[r.Ref][r.Offset:][:r.Length]) {
				t.Fatalf("%+v is wrong", r)
			}
		}
		if _, err := read(ctx, []Range{{ranges[0].Ref, 0, 2}}); !IsDamage(err) {
			t.Errorf("a range past the end gave %v", err)
		}
	}

	last := ranges[len(ranges)-1].Ref
	stored := must(x.readStored(ctx, last))
	stored[2*storedPageSize] ^= 1
	check(t, storage.WriteAll(ctx, x.store, x.key(dataFolder, last.SHA256), stored))
	must(x.FetchRanges(ctx, []Range{{last, 0, 2 * pageSize}, {last, 3 * pageSize, 1}}))
	if _, err := x.FetchRanges(ctx, []Range{{last, 0, 1}, {last, 3*pageSize - 1, 1}}); !IsDamage(err) {
		t.Errorf("a damaged page gave %v", err)
	}
}
