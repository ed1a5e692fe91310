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
	turns     = 1 << angleBits
	zooms     = 1 << scaleBits
	wholePose = 2 * zooms * turns // of a vote by the whole picture
)

// A vote's weight follows the log of the odds that it is a copy's and not chance, as
// counted for hard edits among 150,000 images. It falls with the lookup's doubt, and:
const (
	fullWeight  = 100
	perDistance = 6
	perDoubling = 6 // of the list's length

	// A lighter vote is not worth counting, unless it is for a picture's own word, and very near.
	usefulWeight = 36
	leastRadius  = 3
	mostRadius   = (fullWeight - usefulWeight) / perDistance

	// mostVotes bounds what one lookup gives, however many images share a logo or a scene.
	mostVotes = 12

	// These let the copies of one picture find each other, however many they are.
	leastPatchWeight = 4
	leastWholeWeight = FairEvidence/outlineTables + 1

	// So many codes that are equally near are one patch over and over, as in identical files, and not a common one.
	fewestRepeats       = 24
	leastRepeatedWeight = 16
)

// bestWeight is that of a vote for the lookup's own code, in a list of some length.
func (l Lookup) bestWeight(length int) int {
	// Two postings may be the image itself and its copy.
	length = max(length, 2)
	halfDoublings := bits.Len(uint(length * length / 8))
	return fullWeight - l.doubt() - perDoubling*halfDoublings/2
}

// Radius is the greatest Distance at which a code in a list of some length gets a vote. It is negative if none does.
func (l Lookup) Radius(length int) int {
	radius := (l.bestWeight(length)-usefulWeight+perDistance)/perDistance - 1
	if l.isMisspelt() {
		return radius
	}
	return max(radius, leastRadius)
}

// AppendVotes takes the codes within a lookup's Radius, their images, and the length of their
// list. A list that is kept in pieces counts as one: a word that many images share weighs less.
func AppendVotes(votes []Vote, lookup Lookup, codes, images []uint32, length int) []Vote {
	var byDistance [mostRadius + 1]int
	for _, code := range codes {
		byDistance[lookup.Distance(code)]++
	}
	// rivals[d] counts the codes that are no farther than d, and room[d] how many at d may vote.
	var rivals, room [mostRadius + 1]int
	total := 0
	for d, count := range byDistance {
		room[d] = min(count, max(mostVotes-total, 0))
		total += count
		rivals[d] = total
	}
	leastWeight := leastPatchWeight
	if lookup.IsOfPicture() {
		leastWeight = leastWholeWeight
	}
	if len(codes) >= fewestRepeats && slices.Max(byDistance[:]) >= fewestRepeats {
		leastWeight = leastRepeatedWeight
	}
	for i, code := range codes {
		d := lookup.Distance(code)
		if room[d] == 0 {
			continue
		}
		room[d]--
		weight := (lookup.bestWeight(length) - perDistance*d) * 4 / (max(rivals[d], 2) + 2)
		votes = append(votes, Vote{Image: images[i], Weight: uint8(max(weight, leastWeight)), Pose: poseOf(lookup.Word, code)})
	}
	return votes
}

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
	// FairEvidence is one very good vote, or two that agree. An image has that much for about one stranger.
	FairEvidence = 75
	// StrongEvidence is more than a template that many images share can give.
	StrongEvidence = 300
)

// A Candidate is an image that is worth aligning.
type Candidate struct {
	Image    uint32
	Evidence int
}

// Candidates returns up to count images with the most evidence, and at least least, the best first. It overwrites votes.
func Candidates(votes []Vote, count, least int) (candidates []Candidate) {
	// Most images have one light vote. Adding up by a hash of the image spares sorting those.
	const slots = 4096
	var totals [slots]int32
	for _, v := range votes {
		totals[v.Image%slots] += int32(v.Weight)
	}
	votes = slices.DeleteFunc(votes, func(v Vote) bool { return int(totals[v.Image%slots]) < least })
	slices.SortFunc(votes, func(a, b Vote) int { return cmp.Compare(a.Image, b.Image) })
	for len(votes) > 0 {
		n, total := 0, 0
		for n < len(votes) && votes[n].Image == votes[0].Image {
			total += int(votes[n].Weight)
			n++
		}
		if total >= least {
			if evidence := evidenceOf(votes[:n]); evidence >= least {
				candidates = append(candidates, Candidate{votes[0].Image, evidence})
			}
		}
		votes = votes[n:]
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return b.Evidence - a.Evidence })
	return candidates[:min(len(candidates), count)]
}

// evidenceOf adds up one image's votes for the pose on which most agree. Light votes, as for a
// logo or a template, soon count for little, so that they do not outweigh a few good ones.
func evidenceOf(votes []Vote) int {
	const (
		lightInFull   = 120
		lightDiscount = 32
	)
	all, heavy := agreeingWeight(votes, 0), agreeingWeight(votes, usefulWeight)
	light := all - heavy
	return heavy + min(light, lightInFull) + max(light-lightInFull, 0)/lightDiscount
}

// agreeingWeight passes over the votes below some weight.
func agreeingWeight(votes []Vote, least uint8) int {
	var byPose [wholePose]int32
	whole, best := 0, int32(0)
	for _, v := range votes {
		if v.Weight < least {
			continue
		}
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
	return int(best) + whole
}
