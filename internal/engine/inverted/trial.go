package inverted

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/quantiser"
	"github.com/nearset-search/nearset/internal/base/vector"
)

// trialDepth leaves some matches to fill a pool that has lost others.
const trialDepth = poolDepth + poolDepth/10

// trial is some of a layer's vectors as queries, and their true best matches.
type trial struct {
	*layerLists
	queries [][]byte
	typical []int32       // each query's dot product with the mean centre
	matches [][]trueMatch // of each query, the best first
	stretch float64
}

type trueMatch struct {
	entry
	dot, centreDot int32
	estimate       estimateParts
}

func newTrial(ctx context.Context, lists *layerLists, queries []byte) (*trial, error) {
	t := &trial{layerLists: lists}
	for query := range slices.Chunk(queries, lists.centres.Dims) {
		t.queries = append(t.queries, query)
		t.typical = append(t.typical, vector.Dot(query, lists.meanCentre))
	}
	if err := t.findMatches(ctx, queries); err != nil {
		return nil, err
	}
	if err := t.estimateMatches(ctx); err != nil {
		return nil, err
	}
	t.stretch = t.unbiasedStretch()
	return t, nil
}

func (t *trial) findMatches(ctx context.Context, queries []byte) error {
	const itself = 1
	best, everyQuery := vector.NewSelective(queries, t.centres.Dims, itself+trialDepth), upTo(len(t.queries))
	var ends []int32 // of the lists, among all their vectors
	var first int32
	err := eachList(ctx, upTo(len(t.infos)), t.fetchVectors, func(_ int32, p *postings) {
		best.Scan(everyQuery, p.values, func(i int) int32 { return first + int32(i) })
		first += int32(p.len())
		ends = append(ends, first)
	})
	if err != nil {
		return err
	}
	for q, hits := range best.Hits() {
		matches := make([]trueMatch, 0, trialDepth)
		for _, hit := range hits[itself:] {
			list, _ := slices.BinarySearch(ends, hit.Row+1)
			place := hit.Row - ends[list] + int32(t.infos[list].Rows)
			centreDot := vector.Dot(t.queries[q], t.centres.Row(list))
			matches = append(matches, trueMatch{entry: entry{int32(list), place}, dot: hit.Dot, centreDot: centreDot})
		}
		t.matches = append(t.matches, matches)
	}
	return nil
}

// eachMatch visits each match of the first queries, with what read gives for its list.
func (t *trial) eachMatch(ctx context.Context, queries int, read listReader, visit func(q, rank int, p *postings)) error {
	type matchOfQuery struct{ q, rank int32 }
	inList := make([][]matchOfQuery, len(t.infos))
	for q, matches := range t.matches[:queries] {
		for rank, match := range matches {
			inList[match.list] = append(inList[match.list], matchOfQuery{int32(q), int32(rank)})
		}
	}
	return eachList(ctx, upTo(len(t.infos)), read, func(list int32, p *postings) {
		for _, m := range inList[list] {
			visit(int(m.q), int(m.rank), p)
		}
	})
}

// estimateMatches gives each match what its code says.
func (t *trial) estimateMatches(ctx context.Context) error {
	estimators := make([]*quantiser.Estimator, len(t.queries))
	for q, query := range t.queries {
		estimators[q] = t.codebook.Estimator(query)
	}
	return t.eachMatch(ctx, len(t.queries), t.fetchCodes, func(q, rank int, codes *postings) {
		match := &t.matches[q][rank]
		match.estimate.alongCentre = t.infos[match.list].alongCentre(match.centreDot)
		match.estimate.ofCode = int(estimators[q].Of(codes.values, int(match.place)))
	})
}

// unbiasedStretch makes the estimates of a page right on average, if its residuals count for much.
func (t *trial) unbiasedStretch() float64 {
	const most = 1.7
	ofResiduals, ofCodes := 0, 0
	for _, matches := range t.matches {
		for _, match := range matches[:pageDepth] {
			ofResiduals += int(match.dot) - match.estimate.alongCentre
			ofCodes += match.estimate.ofCode
		}
	}
	return min(max(float64(ofResiduals)/float64(max(ofCodes, 1)), 1), most)
}

// neededReach is the reach from which a match's list is read, when query q wants depth matches.
func (t *trial) neededReach(q, depth int, match trueMatch) int {
	return t.expectedOfCentres(q, depth) - int(match.centreDot)
}

// neededMargin is the margin from which a match is scored, when query q wants depth matches.
func (t *trial) neededMargin(q, depth int, match trueMatch) int {
	return int(t.matches[q][depth-1].dot) - match.estimate.sum(t.stretch)
}

// needed returns what each of every query's first depth matches needs.
func (t *trial) needed(depth int, need func(q, depth int, match trueMatch) int) (needs []int) {
	for q, matches := range t.matches {
		for _, match := range matches[:depth] {
			needs = append(needs, need(q, depth, match))
		}
	}
	return needs
}

// shortfalls returns how far the estimates of each query's page are below the truth.
func (t *trial) shortfalls() []int {
	return t.needed(pageDepth, func(_, _ int, match trueMatch) int { return int(match.dot) - match.estimate.sum(t.stretch) })
}

// lowDot is the dot product of a last match that one query in fifty has less than.
func (t *trial) lowDot(depth int) int {
	var dots []int
	for _, matches := range t.matches {
		dots = append(dots, int(matches[depth-1].dot))
	}
	return quantile(dots, 0.02)
}

func (t *trial) expectedOfCentres(q, depth int) int {
	return expectedCentreDot(t.matches[q][depth-1].dot, t.typical[q])
}

func (t *trial) shareRead(reach int) float64 {
	read, dots := 0, make([]int32, len(t.infos))
	for q, query := range t.queries {
		vector.Dots(query, t.centres.Rows, dots)
		for _, list := range vector.Above(nil, dots, int32(t.expectedOfCentres(q, pageDepth)-reach-1)) {
			read += int(t.infos[list].Rows)
		}
	}
	return float64(read) / float64(len(t.queries)) / float64(t.size)
}
