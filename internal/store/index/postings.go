package index

import (
	"context"
	"slices"
)

const (
	// ListRanges is how many ranges the inverted lists are stored and read in.
	ListRanges = 64

	listsPerRange = 1 << 16
	postingBytes  = 8
)

// Word is what an image is listed under: one of 2²² lists, and a code that tells it from the rest of that list.
type Word struct{ List, Code uint32 }

// Range is that of the word's list.
func (w Word) Range() int { return int(w.List / listsPerRange) }

// Postings is a segment's share of the inverted lists. Its object has the ranges end to end.
type Postings struct {
	Ref
	Column string   `json:"column"` // the ID of the one that the words come from
	Ends   []uint32 `json:"ends"`   // of each range, counted in postings
}

// storedPosting is a code in 32 bits, a list's number within its range in 16, and a row of the segment in 16.
type storedPosting uint64

func (p storedPosting) code() uint32 { return uint32(p >> 32) }
func (p storedPosting) list() uint16 { return uint16(p >> 16) }
func (p storedPosting) row() int     { return int(uint16(p)) }

func postingAt(data []byte) storedPosting { return storedPosting(le.Uint64(data)) }

// bounds returns where a range starts and ends in the object.
func (p *Postings) bounds(listRange int) (start, end int64) {
	if listRange > 0 {
		start = int64(p.Ends[listRange-1])
	}
	return start * postingBytes, int64(p.Ends[listRange]) * postingBytes
}

// LacksPostings reports whether the segment has values in a column, and no postings made from them.
func (s *Segment) LacksPostings(column string) bool {
	_, hasValues := s.Columns[column]
	return hasValues && (s.Postings == nil || s.Postings.Column != column)
}

// WritePostings stores the words of a segment's images, given each one's digest and its value in a column.
func (x Index) WritePostings(ctx context.Context, segment Segment, column string, wordsOf func(Digest, []byte) []Word) (*Postings, error) {
	valuesRef, _ := segment.column(column)
	blocks, err := readBlocks(ctx, []blockRef{segment.entries(), valuesRef}, x.readBlock)
	if err != nil {
		return nil, err
	}
	entries, values := blocks[segment.Entries.SHA256], blocks[valuesRef.SHA256]
	ranges := make([][]byte, ListRanges)
	for row := range segment.Rows {
		entry := encodedEntry(entries.At(row))
		if entry.state() != Image {
			continue
		}
		for _, word := range wordsOf(entry.digest(), values.At(row)) {
			posting := uint64(word.Code)<<32 | uint64(word.List%listsPerRange)<<16 | uint64(row)
			ranges[word.Range()] = le.AppendUint64(ranges[word.Range()], posting)
		}
	}
	return x.writeRanges(ctx, column, ranges)
}

func (x Index) writeRanges(ctx context.Context, column string, ranges [][]byte) (_ *Postings, err error) {
	postings := &Postings{Column: column}
	end := 0
	for _, stored := range ranges {
		end += len(stored) / postingBytes
		postings.Ends = append(postings.Ends, uint32(end))
	}
	postings.Ref, err = x.WritePaged(ctx, slices.Concat(ranges...))
	return postings, err
}

// postingsWithout stores a segment's postings as they are once some rows, which ascend, have been taken out of it.
func (x Index) postingsWithout(ctx context.Context, postings *Postings, doomed []int) (*Postings, error) {
	data, err := x.ReadData(ctx, postings.Ref)
	if err != nil {
		return nil, err
	}
	ranges := make([][]byte, ListRanges)
	for r := range ranges {
		start, end := postings.bounds(r)
		for stored := range slices.Chunk(data[start:end], postingBytes) {
			posting := postingAt(stored)
			if goneBefore, gone := slices.BinarySearch(doomed, posting.row()); !gone {
				ranges[r] = le.AppendUint64(ranges[r], uint64(posting)-uint64(goneBefore))
			}
		}
	}
	return x.writeRanges(ctx, postings.Column, ranges)
}

// readPostings returns the stored postings of one range.
func (x Index) readPostings(ctx context.Context, postings *Postings, listRange int) ([]byte, error) {
	const readWhole = 1 << 20 // rather than with a request for each range
	start, end := postings.bounds(listRange)
	if start == end {
		return nil, nil
	}
	if postings.Size > readWhole {
		return x.FetchRange(ctx, postings.Ref, start, end-start)
	}
	data, err := Cached(ctx, x, postings.SHA256, postings.Size, func() ([]byte, error) { return x.ReadData(ctx, postings.Ref) })
	if err != nil {
		return nil, err
	}
	return data[start:end], nil
}
