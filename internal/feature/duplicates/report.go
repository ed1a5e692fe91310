package duplicates

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/tasks"
)

// member is a file in one group.
type member struct {
	*file
	look      copies.Look // from the keeper; empty for the keeper's own bytes
	relation  tasks.Relation
	removable bool
	reason    string
}

// reporter turns stars of contents into groups of files.
type reporter struct {
	*grouper
	held map[*content][]*content

	result       *tasks.DuplicatesResult
	alreadyThere map[*file]bool
}

// report adds the groups and their totals to result.
func (g *grouper) report(result *tasks.DuplicatesResult, stars []star, held map[*content][]*content) {
	r := reporter{grouper: g, held: held, result: result, alreadyThere: map[*file]bool{}}
	for _, s := range stars {
		members := r.holdings(s.keeper)
		for _, other := range s.members {
			theirs := r.members(s.keeper, other)
			if own := r.holdings(other); r.needsOwnGroup(other, theirs[0].look, own) {
				r.add(own, true)
				theirs = theirs[:1]
				if theirs[0].removable {
					theirs[0].removable = false
					theirs[0].reason = staysKeeping
				}
			}
			members = append(members, theirs...)
		}
		r.add(members, false)
	}
	result.AlreadyThere = len(r.alreadyThere)
	slices.SortStableFunc(result.Groups, func(a, b tasks.DuplicateGroup) int {
		return cmp.Or(cmp.Compare(a.Keys[0], b.Keys[0]), cmp.Compare(a.ID, b.ID))
	})
}

// holdings returns a content's files, and those of the contents that it holds, with
// its first file as their keeper.
func (r *reporter) holdings(keeper *content) []member {
	members := r.members(keeper, keeper)
	for _, other := range r.held[keeper] {
		members = append(members, r.members(keeper, other)...)
	}
	return members
}

// needsOwnGroup reports whether a member has copies that its keeper was not shown to hold.
func (r *reporter) needsOwnGroup(c *content, fromKeeper copies.Look, holdings []member) bool {
	return len(r.held[c]) > 0 || !fromKeeper.Holds() && r.reportable(holdings)
}

// members describes the files of one content from a keeper's side.
func (r *reporter) members(keeper, c *content) []member {
	look := r.looks[contentPair{keeper, c}]
	stays := whyFilesStay(keeper.first(), c.files)
	members := make([]member, len(c.files))
	for i, f := range c.files {
		m := member{file: f, look: look, relation: look.Named()}
		switch {
		case f == keeper.first():
			m.relation = tasks.RelationKeep
		case c == keeper:
			m.relation = tasks.RelationIdentical
			m.reason = stays[i]
		case m.relation == tasks.RelationCopy:
			m.reason = cmp.Or(whyBytesStay(look), stays[i])
		}
		m.removable = m.relation.Within(tasks.RelationCopy) && m.reason == ""
		members[i] = m
	}
	return members
}

// reportable is true of several files, and with a reference collection, of files of both.
func (r *reporter) reportable(members []member) bool {
	return slices.ContainsFunc(members[1:], func(m member) bool { return !r.against || m.reference != members[0].reference })
}

// add reports a group. It is secondary if its keeper is a member of another.
func (r *reporter) add(members []member, secondary bool) {
	if !r.reportable(members) {
		return
	}
	if r.against {
		r.countAlreadyThere(members)
	}
	if !slices.ContainsFunc(members, func(m member) bool { return m.mark != decision.KeepAll }) {
		r.result.Reviewed++
		return
	}
	members[0].reason = whyKept(members)
	group := tasks.DuplicateGroup{ID: groupID(members, secondary), FreedBytes: freedBytes(members)}
	var twin member // the first with the bytes at hand
	for i, m := range members {
		described := m.describe()
		if i > 0 && m.Digest == twin.Digest {
			described.IdenticalTo = twin.Key
		} else {
			twin = m
		}
		group.Keys = append(group.Keys, m.Key)
		group.Members = append(group.Members, described)
		if m.removable {
			r.result.Copies++
		}
	}
	r.result.CopyBytes += group.FreedBytes
	r.result.Groups = append(r.result.Groups, group)
}

func (r *reporter) countAlreadyThere(members []member) {
	members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.relation == tasks.RelationSimilar })
	if !r.reportable(members) {
		return
	}
	for _, m := range members {
		if !m.reference {
			r.alreadyThere[m.file] = true
		}
	}
}

// whyKept gives the criterion by which the keeper beats the next member.
func whyKept(members []member) string {
	if outcome, reason := compareBy(keeperOrder, members[0].file, members[1].file, members[1].look); outcome < 0 {
		return reason
	}
	return ""
}

// groupID names a group after its largest content, which stays the same when files are
// renamed, another keeper is chosen, or smaller copies come and go.
func groupID(members []member, secondary bool) string {
	largest := slices.MaxFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.pixels(), b.pixels()), cmp.Compare(a.Size, b.Size), bytes.Compare(a.Digest[:], b.Digest[:]))
	})
	kind := "primary"
	if secondary {
		kind = "secondary"
	}
	return document.Sum(append([]byte(kind), largest.Digest[:]...))[:16]
}

func (m member) describe() tasks.Duplicate {
	described := tasks.Duplicate{
		Collection: m.collection, Key: m.Key, Size: m.Size, Width: m.Width, Height: m.Height,
		Digest: hex.EncodeToString(m.Digest[:]), Modified: m.identity.Modified.UTC(),
		Relation: m.relation, Removable: m.removable, Reason: m.reason,
		Score: m.look.Score, Identical: m.relation == tasks.RelationIdentical, Differences: []string{},
	}
	if m.relation == tasks.RelationKeep || described.Identical {
		described.Score = 1
	}
	for _, difference := range m.look.Differences {
		described.Differences = append(described.Differences, string(difference))
	}
	return described
}
