package picture

import "iter"

// samples yields the bytes of each sample that a track's stbl box lists (ISO/IEC 14496-12, 8.7).
// One that reaches past the end of the file is cut short.
func (c *container) samples(table fields) iter.Seq[fields] {
	return func(yield func(fields) bool) {
		offsets, offsetBytes := table.child("stco"), 4
		if offsets == nil {
			offsets, offsetBytes = table.child("co64"), 8
		}
		runs, sizes := table.child("stsc"), table.child("stsz")
		offsets.take(8)
		runs.take(8)
		sizes.take(4)
		commonSize := sizes.number(4)
		sizes.take(4) // their count

		perChunk := 0
		nextRun := runs.number(4) // the chunk at which it begins
		for chunk := 1; len(offsets) > 0; chunk++ {
			for len(runs) > 0 && nextRun <= chunk {
				perChunk = runs.number(4)
				runs.take(4) // its description
				nextRun = runs.number(4)
			}
			rest := c.data
			rest.take(max(0, offsets.number(offsetBytes)))
			for range perChunk {
				size := commonSize
				if size == 0 {
					size = sizes.number(4)
				}
				if !yield(rest.take(size)) {
					return
				}
			}
		}
	}
}
