package search

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/store/index"
)

// Hit is a row of a snapshot and its likeness to a probe.
type Hit struct {
	Row       int     `json:"row"`
	Score     float32 `json:"score"`
	Estimated bool    `json:"estimated,omitempty"`
}

// Probe is a picture to search with.
type Probe struct {
	Signature []byte       `json:"signature"`
	Digest    index.Digest `json:"digest"` // of its file
}

// Sort puts the best hits first. Of equal scores, the probe's own file comes first;
// the rest go by a hash of the key, since the keys' order would favour a folder.
func (r Ranker) Sort(probe Probe, hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	for len(hits) > 1 {
		tied := 1
		for tied < len(hits) && hits[tied].Score == hits[0].Score {
			tied++
		}
		if tied > 1 {
			r.breakTie(probe, hits[:tied])
		}
		hits = hits[tied:]
	}
}

func (r Ranker) breakTie(probe Probe, hits []Hit) {
	type lot struct {
		number uint64
		hit    Hit
	}
	lots := make([]lot, len(hits))
	for i, hit := range hits {
		entry := r.Snapshot.Entry(hit.Row)
		lots[i] = lot{xxhash.Sum64String(entry.Key) >> 1, hit}
		if entry.Digest != probe.Digest {
			lots[i].number |= 1 << 63
		}
	}
	slices.SortFunc(lots, func(a, b lot) int { return cmp.Compare(a.number, b.number) })
	for i := range lots {
		hits[i] = lots[i].hit
	}
}

// Leaders keeps the best of the hits that it is offered, in bounded memory.
type Leaders struct {
	ranker Ranker
	probe  Probe
	count  int
	floor  float32
	hits   []Hit
}

// Leaders returns an empty list of the count best hits for a probe.
func (r Ranker) Leaders(probe Probe, count int) *Leaders {
	return &Leaders{ranker: r, probe: probe, count: count}
}

// Offer considers a hit. The order of offers does not matter.
func (l *Leaders) Offer(hit Hit) {
	if hit.Score < l.floor {
		return
	}
	if l.hits = append(l.hits, hit); len(l.hits) >= 2*l.count+16 {
		l.floor = l.Hits()[l.count-1].Score
	}
}

// Hits returns the best so far, best first.
func (l *Leaders) Hits() []Hit {
	l.ranker.Sort(l.probe, l.hits)
	l.hits = l.hits[:min(len(l.hits), l.count)]
	return l.hits
}
