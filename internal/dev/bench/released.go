package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
)

// withRelease returns the case as it is with the binary of release 0.1.0.
func (b *bench) withRelease() *bench {
	earlier := *b.suite
	earlier.binary = b.released
	return &bench{&earlier, b.scope, b.repeats}
}

// releasedSite has the collection "c" of n collages in format 1, for the release to serve. The
// release indexes a few photos, and their layer is then replaced.
func (b *bench) releasedSite(n int) site {
	const photos = 100
	folder := b.TempDir()
	s := b.withRelease().folderSite(folder)
	s.index(photos, b.album(b.wang(photos), photos).folder, "--name", "c")
	x := s.resources().Indexes.Of("c")
	manifest := must(x.Latest(b.ctx))
	manifest.Columns = slices.DeleteFunc(manifest.Columns, func(c index.Column) bool { return c.Method != "fusion" })
	manifest.Images = n

	_, vectorOf := b.collageVectors(n)
	layer := make(index.Layer, (n+segmentRows-1)/segmentRows)
	for segment := range layer {
		rows := rowsOfSegment(segment, n, func(i int) index.Row { return rowWith(i, vectorOf(i)) })
		vectors := must(x.WriteData(b.ctx, format1Block(rows, func(row index.Row) []byte { return row.Signatures[0] })))
		layer[segment] = index.Segment{
			First: rows[0].Key, Last: rows[len(rows)-1].Key, Rows: len(rows),
			Entries: must(x.WriteData(b.ctx, format1Block(rows, format1Entry))),
			Columns: map[string]index.ColumnBlock{manifest.Columns[0].ID: {Ref: vectors}},
		}
	}
	manifest.Layers = []index.Layer{layer}
	body := must(json.Marshal(manifest))
	sealed := fmt.Appendf(nil, `{"format":1,"sha256":%q,"body":%s}`, document.Sum(body), body)
	check(os.WriteFile(glob(folder, "indexes", "c", "manifests", manifest.Name)[0], sealed, 0o600))
	return s
}

var le = binary.LittleEndian

func format1Block(rows []index.Row, valueOf func(index.Row) []byte) []byte {
	ends := le.AppendUint32([]byte("NSB1"), uint32(len(rows)))
	var values []byte
	for _, row := range rows {
		values = append(values, valueOf(row)...)
		ends = le.AppendUint32(ends, uint32(len(values)))
	}
	return append(ends, values...)
}

func format1Entry(row index.Row) []byte {
	fixed := must(binary.Append(nil, le, struct {
		State                    uint8
		Size                     int64
		Width, Height            uint32
		Digest                   index.Digest
		KeyLength, VersionLength uint16
	}{0, row.Size, uint32(row.Width), uint32(row.Height), row.Digest, uint16(len(row.Key)), uint16(len(row.Version))}))
	return append(fixed, row.Key+row.Version...)
}
