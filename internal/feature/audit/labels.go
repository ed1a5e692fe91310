package audit

import (
	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/tasks"
)

// An image is mislabelled if it lies outside the upper approximation of its own class,
// and well inside another's: its neighbourhood hardly meets the one, and is largely in
// the other. With inclusion as the share of a neighbourhood that lies in a class,
//
//	inclusion(other) − ownWeight × inclusion(own) ≥ leastEvidence
//
// A plain vote has an ownWeight of 1, and so also flags the images on the boundary
// between two classes, most of which are labelled rightly.
const (
	ownWeight     = 6
	leastEvidence = 0.3

	// A first, milder pass finds the images that get no say about others. Without it,
	// two images with the same wrong label would vouch for each other.
	suspectOwnWeight = 2
	suspectEvidence  = 0.3

	fewestVoters = 4
)

// inclusions is how a row's labelled neighbours divide.
type inclusions struct {
	own, rival float64
	rivalClass int32 // the commonest other one
}

// tally counts neighbours by class, and reuses its room.
type tally struct {
	*dataSet
	counts  []int
	ignored bitset.Set
}

func newTally(d *dataSet) tally {
	return tally{dataSet: d, counts: make([]int, len(d.classNames)), ignored: bitset.New(len(d.images))}
}

// of returns nothing for a row without a label, or with too few labelled neighbours.
func (t tally) of(row int, neighbours []int32) inclusions {
	own := t.images[row].class
	if own == unlabelled {
		return inclusions{}
	}
	// A small class cannot fill a whole neighbourhood.
	wanted := max(fewestVoters, t.classSizes[own]-1)
	var voters, rivals int
	var rivalClass int32
	for _, other := range neighbours {
		class := t.images[other].class
		if class == unlabelled || t.ignored.Has(int(other)) || voters == wanted {
			continue
		}
		voters++
		t.counts[class]++
		if class != own && t.counts[class] > rivals {
			rivals, rivalClass = t.counts[class], class
		}
	}
	fellows := t.counts[own]
	for _, other := range neighbours {
		t.counts[t.images[other].class] = 0
	}
	if voters < fewestVoters {
		return inclusions{}
	}
	return inclusions{own: float64(fellows) / float64(voters), rival: float64(rivals) / float64(voters), rivalClass: rivalClass}
}

func (r *report) addWrongLabels(g graph) {
	t := newTally(r.dataSet)
	suspects := bitset.New(len(g))
	for row, n := range g {
		if in := t.of(row, n.others); r.blank.Has(row) || in.rival-suspectOwnWeight*in.own >= suspectEvidence {
			suspects.Add(row)
		}
	}
	t.ignored = suspects
	for row, n := range g {
		in := t.of(row, n.others)
		if evidence := in.rival - ownWeight*in.own; evidence >= leastEvidence && !r.blank.Has(row) {
			finding := tasks.Finding{Kind: tasks.Mislabelled, LikelyLabel: r.classNames[in.rivalClass]}
			r.add(row, finding, 0.5+0.5*(evidence-leastEvidence)/(1-leastEvidence))
		}
	}
}

// agreement is the mean inclusion of the labelled images' neighbourhoods in their own classes.
func (r *report) agreement(g graph) (share float64, known bool) {
	t := newTally(r.dataSet)
	var sum, count float64
	for row, n := range g {
		if in := t.of(row, n.others); in != (inclusions{}) {
			sum += in.own
			count++
		}
	}
	return sum / count, count > 0
}
