package index

import (
	"encoding/binary"
	"math"
	"slices"
)

// rowSet is a set of row numbers, kept as intervals. Its lookups also return an extent:
// for how many consecutive arguments the answer goes up by one each time. They take a
// hint, which they update, so that a series of ascending lookups needs no searching.
type rowSet struct {
	starts        []uint32 // of the intervals, ascending
	membersBefore []uint32 // each interval
	othersBefore  []uint32 // each interval
	count         int
	end           int // of the last interval
}

// add puts in from ≤ row < to, which lie above every member.
func (s *rowSet) add(from, to int) {
	if len(s.starts) == 0 || from > s.end {
		s.starts = append(s.starts, uint32(from))
		s.membersBefore = append(s.membersBefore, uint32(s.count))
		s.othersBefore = append(s.othersBefore, uint32(from-s.count))
	}
	s.count += to - from
	s.end = to
}

// membersIn counts the members of the first intervals.
func (s *rowSet) membersIn(intervals int) int {
	if intervals == len(s.starts) {
		return s.count
	}
	return int(s.membersBefore[intervals])
}

func (s *rowSet) startOf(interval int) int {
	if interval == len(s.starts) {
		return math.MaxInt
	}
	return int(s.starts[interval])
}

// lookUp counts the members below row, and says whether it is one. extent rows, from
// this one on, are alike in that.
func (s *rowSet) lookUp(row int, hint *int) (below int, member bool, extent int) {
	begun := countUpTo(s.starts, row, hint)
	members := s.membersIn(begun)
	if begun > 0 {
		if below := row - int(s.othersBefore[begun-1]); below < members {
			return below, true, members - below
		}
	}
	return members, false, s.startOf(begun) - row
}

// below counts the members below row.
func (s *rowSet) below(row int) int {
	below, _, _ := s.lookUp(row, new(int))
	return below
}

// member returns the member that has n members below it.
func (s *rowSet) member(n int, hint *int) (row, extent int) {
	begun := countUpTo(s.membersBefore, n, hint)
	return n + int(s.othersBefore[begun-1]), s.membersIn(begun) - n
}

// other returns the row outside the set that has n such rows below it.
func (s *rowSet) other(n int, hint *int) (row, extent int) {
	passed := countUpTo(s.othersBefore, n, hint)
	row = n + s.membersIn(passed)
	return row, s.startOf(passed) - row
}

// countUpTo counts the values, which ascend strictly, that are at most limit.
func countUpTo(values []uint32, limit int, hint *int) int {
	bound := uint32(limit)
	if count := *hint; count == 0 || values[count-1] <= bound {
		if count == len(values) || values[count] > bound {
			return count
		}
		if count+1 == len(values) || values[count+1] > bound {
			*hint = count + 1
			return count + 1
		}
	}
	count, found := slices.BinarySearch(values, bound)
	if found {
		count++
	}
	*hint = count
	return count
}

func (s *rowSet) size() int64 { return 12 * int64(cap(s.starts)) }

// encode writes two varints for each interval: the gap before it, and its length.
func (s *rowSet) encode() (data []byte) {
	end := 0
	for i, start := range s.starts {
		length := s.membersIn(i+1) - s.membersIn(i)
		data = binary.AppendUvarint(data, uint64(int(start)-end))
		data = binary.AppendUvarint(data, uint64(length))
		end = int(start) + length
	}
	return data
}

func parseRowSet(data []byte) (s rowSet, err error) {
	for len(data) > 0 {
		var gapAndLength [2]int
		for i := range gapAndLength {
			number, size := binary.Uvarint(data)
			if size <= 0 || number > math.MaxInt32 {
				return rowSet{}, errMalformed
			}
			gapAndLength[i] = int(number)
			data = data[size:]
		}
		from := s.end + gapAndLength[0]
		to := from + gapAndLength[1]
		if to == from || to > math.MaxInt32 {
			return rowSet{}, errMalformed
		}
		s.add(from, to)
	}
	return s, nil
}
