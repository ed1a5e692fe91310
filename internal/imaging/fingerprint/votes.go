package fingerprint

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Vote is the evidence, from one word, that an indexed image shows the same picture.
type Vote struct {
	Image  uint32
	Weight uint8

	// Pose is how the patch is mirrored, zoomed and turned between the two. Votes for a true copy agree on it.
	Pose uint16
}

const (
	// farthestCode is the most signs in which a patch may differ from its copy.
	farthestCode = 5

	// mostVotes bounds what one lookup gives, however many images share a logo or a scene.
	mostVotes = 12

	// These let the copies of one picture find each other, however many they are.
	leastPatchWeight = 3
	leastWholeWeight = FairEvidence/(2*outlineTables) + 1

	turns     = 1 << angleBits
	zooms     = 1 << scaleBits
	wholePose = 2 * zooms * turns // of a vote by the whole picture
)

// weights[d] is about the log of the odds that two codes d signs apart are of one patch, times ten.
var weights = [farthestCode + 1]int{100, 92, 80, 66, 52, 38}

// AppendVotes adds what one lookup finds in its list, which holds codes[i] for images[i].
// A list that is kept in pieces should be joined first: a word that many images share counts for less.
func AppendVotes(votes []Vote, lookup Word, codes, images []uint32) []Vote {
	var byDistance [farthestCode + 1]int
	near := 0
	for _, code := range codes {
		if d := distance(code, lookup.Code); d <= farthestCode {
			byDistance[d]++
			near++
		}
	}
	if near == 0 {
		return votes
	}
	// rivals[d] counts the codes that are no farther than d, and room[d] how many at d may vote.
	var rivals, room [farthestCode + 1]int
	total := 0
	for d, count := range byDistance {
		room[d] = min(count, max(mostVotes-total, 0))
		total += count
		rivals[d] = total
	}
	leastWeight := leastPatchWeight
	if lookup.Code&wholeBit != 0 {
		leastWeight = leastWholeWeight
	}
	for i, code := range codes {
		d := distance(code, lookup.Code)
		if d > farthestCode || room[d] == 0 {
			continue
		}
		room[d]--
		// The first two rivals may be the image itself and its copy.
		weight := weights[d] * 4 / (max(rivals[d], 2) + 2)
		votes = append(votes, Vote{Image: images[i], Weight: uint8(max(weight, leastWeight)), Pose: poseOf(lookup, code)})
	}
	return votes
}

// distance counts the signs in which two codes differ. A patch is far from any whole picture.
func distance(a, b uint32) int {
	return bits.OnesCount32((a^b)>>signShift) + int((a^b)&wholeBit)
}

// IsNear reports whether a code in the word's list could get a vote from it.
func (w Word) IsNear(code uint32) bool { return distance(w.Code, code) <= farthestCode }

func poseOf(lookup Word, code uint32) uint16 {
	if code&wholeBit != 0 {
		return wholePose
	}
	zoom := (code>>scaleShift - lookup.Code>>scaleShift) % zooms
	if (lookup.Code^code)&mirrorBit != 0 {
		return uint16((zooms+zoom)*turns + (code>>angleShift+lookup.Code>>angleShift)%turns)
	}
	return uint16(zoom*turns + (code>>angleShift-lookup.Code>>angleShift)%turns)
}

const (
	// WeakEvidence is one fair vote. It suits a single query, which can afford to align a few strangers.
	WeakEvidence = 50
	// FairEvidence is two votes that agree.
	FairEvidence = 130
)

// A Candidate is an image that is worth aligning.
type Candidate struct {
	Image    uint32
	Evidence int
}

// Candidates returns up to count images with the most evidence, and at least least, the best first. It reorders votes.
func Candidates(votes []Vote, count, least int) (candidates []Candidate) {
	slices.SortFunc(votes, func(a, b Vote) int { return cmp.Compare(a.Image, b.Image) })
	for len(votes) > 0 {
		n, total := 0, 0
		for ; n < len(votes) && votes[n].Image == votes[0].Image; n++ {
			total += int(votes[n].Weight)
		}
		if 2*total >= least {
			if evidence := evidenceOf(votes[:n]); evidence >= least {
				candidates = append(candidates, Candidate{votes[0].Image, evidence})
			}
		}
		votes = votes[n:]
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return b.Evidence - a.Evidence })
	return candidates[:min(len(candidates), count)]
}

// evidenceOf adds up one image's votes for the pose on which most agree.
func evidenceOf(votes []Vote) int {
	var byPose [wholePose]int32
	whole, best := 0, int32(0)
	for _, v := range votes {
		if v.Pose == wholePose {
			whole += int(v.Weight)
			continue
		}
		// A turn or a zoom may fall on either side of a boundary.
		mirrored, zoom, turn := v.Pose/(zooms*turns), v.Pose/turns, v.Pose
		for _, step := range [...][2]uint16{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
			pose := (mirrored*zooms+(zoom+step[0])%zooms)*turns + (turn+step[1])%turns
			byPose[pose] += int32(v.Weight)
			best = max(best, byPose[pose])
		}
	}
	return int(best) + 2*whole
}
