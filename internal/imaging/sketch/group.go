package sketch

import (
	"cmp"
	"maps"
	"slices"
)

// Pair is two images that Verify accepted. Match says how B differs from A.
type Pair struct {
	A, B  int32
	Match Match
}

// Duplicates is one picture: the image to keep, and its copies in order of preference.
type Duplicates struct {
	Keep   int32
	Copies []Copy
}

// Copy is an image and how it differs from the one to keep.
type Copy struct {
	ID    int32
	Match Match
}

// maxCrowds bounds the quadratic comparison of crowded groups with each other.
const maxCrowds = 256

// Group turns verified pairs into groups, in their keepers' order of preference.
// prefer is a total order that puts the image to keep first. Pairs only suggest
// members: each copy is verified against its keeper, so weak links never chain.
//
// verify(keep, other) is called at most once for two images, and not when pairs
// holds them with A as keep. The order of pairs and repeats in it do not matter.
func Group(pairs []Pair, prefer func(a, b int32) int, verify func(keep, other int32) (Match, bool)) []Duplicates {
	g := graph{links: map[int32][]int32{}, verdicts: map[[2]int32]verdict{}, prefer: prefer, verify: verify}
	for _, p := range pairs {
		g.link(p.A, p.B)
		g.verdicts[[2]int32{p.A, p.B}] = verdict{p.Match, true}
	}

	// In a crowd of near-identical copies, all of everyone's candidates lie inside
	// the crowd, which hides it from other crowds of the same picture.
	crowds := slices.DeleteFunc(g.groups(), func(d Duplicates) bool { return len(d.Copies) < Candidates })
	slices.SortStableFunc(crowds, func(a, b Duplicates) int { return cmp.Compare(len(b.Copies), len(a.Copies)) })
	crowds = crowds[:min(len(crowds), maxCrowds)]
	for _, a := range crowds {
		for _, b := range crowds {
			if prefer(a.Keep, b.Keep) < 0 && g.verdict(a.Keep, b.Keep).same {
				g.link(a.Keep, b.Keep)
			}
		}
	}
	return g.groups()
}

type verdict struct {
	match Match
	same  bool
}

type graph struct {
	links    map[int32][]int32
	verdicts map[[2]int32]verdict
	prefer   func(a, b int32) int
	verify   func(keep, other int32) (Match, bool)
}

func (g *graph) link(a, b int32) {
	g.links[a] = append(g.links[a], b)
	g.links[b] = append(g.links[b], a)
}

func (g *graph) verdict(keep, other int32) verdict {
	v, known := g.verdicts[[2]int32{keep, other}]
	if !known {
		v.match, v.same = g.verify(keep, other)
		g.verdicts[[2]int32{keep, other}] = v
	}
	return v
}

// groups lets each free image, best first, collect the free images that match it
// and that it reaches through such images.
func (g *graph) groups() []Duplicates {
	var groups []Duplicates
	taken := map[int32]bool{}
	for _, keep := range slices.SortedFunc(maps.Keys(g.links), g.prefer) {
		if taken[keep] {
			continue
		}
		taken[keep] = true
		var copies []Copy
		for queue := slices.Clone(g.links[keep]); len(queue) > 0; queue = queue[1:] {
			id := queue[0]
			if taken[id] {
				continue
			}
			if v := g.verdict(keep, id); v.same {
				taken[id] = true
				copies = append(copies, Copy{id, v.match})
				queue = append(queue, g.links[id]...)
			}
		}
		if len(copies) > 0 {
			slices.SortFunc(copies, func(a, b Copy) int { return g.prefer(a.ID, b.ID) })
			groups = append(groups, Duplicates{keep, copies})
		}
	}
	return groups
}
