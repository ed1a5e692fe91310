package tolerance

import "math"

// balance scores from 0 to 1 how evenly a tolerance class is divided between
// two pictures, given its cardinality in each and their numbers of blocks.
type balance func(inLeft, inRight, leftBlocks, rightBlocks float64) float64

// countRatio is min ÷ max of the cardinalities (Ghozzi et al., eq. 2).
func countRatio(inLeft, inRight, _, _ float64) float64 {
	return min(inLeft, inRight) / max(inLeft, inRight)
}

// ofShares makes a balance of a function of the class's share of each picture.
func ofShares(score func(a, b float64) float64) balance {
	return func(inLeft, inRight, leftBlocks, rightBlocks float64) float64 {
		return score(inLeft/leftBlocks, inRight/rightBlocks)
	}
}

// shareRatio is eq. 20.
func shareRatio(a, b float64) float64 { return min(a, b) / max(a, b) }

// twoSidedDifference is 1 less a term of eq. 13: it compares both what the
// class holds of each picture and what it leaves.
func twoSidedDifference(a, b float64) float64 {
	if a == b {
		return 1
	}
	return 1 - (math.Abs(a-b)/(a+b)+math.Abs(a-b)/(2-a-b))/2
}

// relativeDifference is 1 less a term of eq. 16.
func relativeDifference(a, b float64) float64 { return 1 - math.Abs(a-b)/(a+b) }
