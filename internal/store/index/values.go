package index

import (
	"context"
	"fmt"
)

// smallBlock is a size at which reading a whole block costs no more than reading a page.
const smallBlock = 64 << 10

// blockRef is a block that a segment refers to, and what it must hold.
type blockRef struct {
	ColumnBlock
	rows  int
	parse func([]byte) (Block, error)
}

// cell is the place of one value. One with no block stands for an empty value.
type cell struct {
	block blockRef
	row   int
}

func (x Index) readBlock(ctx context.Context, ref blockRef) (Block, error) {
	data, err := x.ReadData(ctx, ref.Ref)
	if err != nil {
		return Block{}, err
	}
	block, err := ref.parse(data)
	if err == nil && block.Len() != ref.rows {
		err = fmt.Errorf("it has %d rows, not %d", block.Len(), ref.rows)
	}
	if err != nil {
		return Block{}, x.malformed(ref.Ref, err)
	}
	return block, nil
}

func (x Index) cachedBlock(ctx context.Context, ref blockRef) (Block, error) {
	if block, ok := x.blocks.Get(ref.SHA256); ok {
		return block, nil
	}
	return x.blocks.Load(ctx, ref.SHA256, func() (Block, error) { return x.readBlock(ctx, ref) })
}

// readBlocks reads many blocks at once, and returns them by their checksums.
func readBlocks(ctx context.Context, refs []blockRef, read func(context.Context, blockRef) (Block, error)) (map[string]Block, error) {
	blocks := make([]Block, len(refs))
	err := inParallel(ctx, len(refs), func(ctx context.Context, i int) (err error) {
		blocks[i], err = read(ctx, refs[i])
		return err
	})
	bySum := make(map[string]Block, len(refs))
	for i, ref := range refs {
		bySum[ref.SHA256] = blocks[i]
	}
	return bySum, err
}

// readCells returns the values of many cells. It reads whole the blocks of up to
// wholeUpTo bytes and those that much is wanted of, and pages of the others.
func (x Index) readCells(ctx context.Context, cells []cell, wholeUpTo int64) ([][]byte, error) {
	values := make([][]byte, len(cells))
	var missing []int
	for i, c := range cells {
		var cached bool
		if values[i], cached = x.cachedCell(c); !cached {
			missing = append(missing, i)
		}
	}
	if len(missing) == 0 {
		return values, nil
	}
	byBlock := map[string][]int{}
	for _, i := range missing {
		sum := cells[i].block.SHA256
		byBlock[sum] = append(byBlock[sum], i)
	}
	// A whole block is read once for all its cells, since the cache may not hold it.
	var wholeReads [][]int
	var pagedReads []int
	for _, wanted := range byBlock {
		if block := cells[wanted[0]].block; !block.Paged || block.Size <= max(wholeUpTo, smallBlock*int64(len(wanted))) {
			wholeReads = append(wholeReads, wanted)
		} else {
			pagedReads = append(pagedReads, wanted...)
		}
	}
	return values, inParallel(ctx, len(wholeReads)+min(1, len(pagedReads)), func(ctx context.Context, r int) error {
		if r == len(wholeReads) {
			return x.readCellsByPages(ctx, cells, pagedReads, values)
		}
		block, err := x.cachedBlock(ctx, cells[wholeReads[r][0]].block)
		if err != nil {
			return err
		}
		for _, i := range wholeReads[r] {
			values[i] = block.At(cells[i].row)
		}
		return nil
	})
}

// readCellsByPages sets the values of the wanted cells.
func (x Index) readCellsByPages(ctx context.Context, cells []cell, wanted []int, values [][]byte) error {
	ranges := make([]Range, len(wanted))
	for w, i := range wanted {
		ranges[w] = cells[i].endsRange()
	}
	ends, err := x.readRanges(ctx, ranges)
	if err != nil {
		return err
	}
	for w, i := range wanted {
		ranges[w] = cells[i].valueRange(ends[w])
	}
	read, err := x.readRanges(ctx, ranges)
	for w, i := range wanted {
		values[i] = read[w]
	}
	return err
}

func (x Index) cachedCell(c cell) (value []byte, cached bool) {
	if c.block.Size == 0 {
		return nil, true
	}
	if block, ok := x.blocks.Get(c.block.SHA256); ok {
		return block.At(c.row), true
	}
	ends, ok := x.cachedRange(c.endsRange())
	if !ok {
		return nil, false
	}
	return x.cachedRange(c.valueRange(ends))
}

// endsRange is where the block says that the cell's value and the one before it end. It is
// empty if all values have the same width.
func (c cell) endsRange() Range {
	if c.block.Width > 0 {
		return Range{Ref: c.block.Ref}
	}
	return Range{c.block.Ref, blockHeader + 4*int64(c.row-1), 8}
}

// valueRange is where the cell's value is, given the bytes of its endsRange.
func (c cell) valueRange(ends []byte) Range {
	valuesAt := blockHeader + 4*int64(c.block.rows)
	if width := int64(c.block.Width); width > 0 {
		return Range{c.block.Ref, valuesAt + int64(c.row)*width, width}
	}
	start, end := int64(le.Uint32(ends)), int64(le.Uint32(ends[4:]))
	if c.row == 0 {
		start = 0
	}
	return Range{c.block.Ref, valuesAt + start, end - start}
}
