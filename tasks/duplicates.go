package tasks

import (
	"cmp"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Relation says what an image is to another.
type Relation string

// The relations, from the closest to the loosest.
const (
	RelationKeep      Relation = "keep"      // it is its group's keeper
	RelationIdentical Relation = "identical" // the same bytes, in another file
	RelationCopy      Relation = "copy"      // the same picture, resized, recompressed or converted, and nothing else
	RelationEdited    Relation = "edited"    // made from the same picture
	RelationSimilar   Relation = "similar"   // another shot, or another filling of one layout
)

var relations = []Relation{RelationIdentical, RelationCopy, RelationEdited, RelationSimilar}

// Within reports whether r is one of identical, copy, edited and similar, and no
// looser than loosest.
func (r Relation) Within(loosest Relation) bool {
	place := slices.Index(relations, r)
	return place >= 0 && place <= slices.Index(relations, loosest)
}

// DuplicatesRequest finds the images that are copies of one picture. Nothing is deleted.
type DuplicatesRequest struct {
	Against string   `json:"against,omitempty" doc:"A reference collection to look for this one's pictures in. It is not compared with itself, and nothing in it is removable."`
	Match   Relation `json:"match,omitempty" enum:"identical,copy,edited,similar" doc:"The loosest relation to report; edited by default."`
	Where   []string `json:"where,omitempty" doc:"Search only the collection's images that meet all these conditions, such as seller=ann. A reference is searched whole."`
	Protect []string `json:"protect,omitempty" doc:"Keys that start with one of these are kept first, and are never removable."`
	Prefer  []string `json:"prefer,omitempty" doc:"Keys that start with one of these are kept before others, the earlier prefix first. A better file elsewhere is not removable."`
}

// KindDuplicates is the kind of the job that a DuplicatesRequest starts.
const KindDuplicates Kind = "duplicates"

// Kind implements Request.
func (DuplicatesRequest) Kind() Kind { return KindDuplicates }

func (DuplicatesResult) kind() Kind { return KindDuplicates }

// Loosest is Match, or its default.
func (r DuplicatesRequest) Loosest() Relation { return cmp.Or(r.Match, RelationEdited) }

// Validate implements Request.
func (r DuplicatesRequest) Validate() error {
	if !slices.Contains(relations, r.Loosest()) {
		return problem.Invalid("match must be identical, copy, edited or similar, not %q", r.Match)
	}
	if slices.Contains(r.Protect, "") || slices.Contains(r.Prefer, "") {
		return problem.Invalid("a prefix to protect or prefer is empty; give the start of some keys, such as originals/")
	}
	return checkAgainst(r.Against)
}

// DuplicatesResult lists groups of copies.
type DuplicatesResult struct {
	Generation int64     `json:"generation"`
	Indexed    time.Time `json:"indexed,omitzero" doc:"When that generation was published. Files added since were not searched."`

	Against           string    `json:"against,omitempty"`
	AgainstGeneration int64     `json:"against_generation,omitempty"`
	AgainstIndexed    time.Time `json:"against_indexed,omitzero"`

	Match Relation `json:"match,omitempty" enum:"identical,copy,edited,similar" doc:"The loosest relation reported. A result of 0.1.0 lacks it, and calls nothing removable."`

	Decisions string `json:"decisions,omitempty" doc:"A checksum of the decisions that it honours."`

	Images       int   `json:"images" doc:"How many of the collection's images were searched."`
	AlreadyThere int   `json:"already_there" doc:"With against: how many of them are identical to an image there, or a copy or an edit of one."`
	Copies       int   `json:"copies" doc:"How many members are removable."`
	CopyBytes    int64 `json:"copy_bytes" doc:"The bytes that removing them frees."`
	Reviewed     int   `json:"reviewed" doc:"How many groups are left out because all their members are to be kept."`
	Changed      int   `json:"changed" doc:"How many files are left out because they were changed or deleted after indexing."`

	Warnings []string `json:"warnings,omitempty" doc:"Why copies may have been missed."`

	Groups []DuplicateGroup `json:"groups" doc:"In the order of their first keys."`
	Files  DuplicatesFiles  `json:"files"`
}

// DuplicatesFiles names the result files of a search for duplicates.
type DuplicatesFiles struct {
	CSV string `json:"csv" doc:"A line for each member of each group. Its keep is false only for removable ones."`
}

// DuplicateGroup is a keeper and the images that are related to it. A member that
// stays, and has copies of its own, is also the keeper of a second group.
type DuplicateGroup struct {
	ID         string      `json:"id" doc:"Derived from content, so it survives renames, reindexing and another choice of keeper."`
	Keys       []string    `json:"keys" doc:"The keeper comes first. The others are not all removable."`
	Members    []Duplicate `json:"members" doc:"In the order of keys."`
	FreedBytes int64       `json:"freed_bytes" doc:"What removing its removable members frees. A file that another hard link holds frees nothing."`
}

// Duplicate is one image of a group.
type Duplicate struct {
	Collection string `json:"collection"`
	Key        string `json:"key"`
	Size       int64  `json:"size" doc:"In bytes."`
	Width      int    `json:"width"`
	Height     int    `json:"height"`
	Digest     string `json:"digest" doc:"The first half of the file's SHA-256, in hexadecimal."`

	Modified time.Time `json:"modified,omitzero"`

	Relation  Relation `json:"relation" enum:"keep,identical,copy,edited,similar" doc:"What it is to the keeper."`
	Removable bool     `json:"removable" doc:"The keeper is another file, and holds all that this one holds."`
	Reason    string   `json:"reason,omitempty" doc:"In words: why the keeper was chosen, or why an identical file or a copy is not removable."`

	Score       float32  `json:"score" doc:"The share of its detail that agrees with the keeper."`
	Identical   bool     `json:"identical" doc:"Its bytes are those of the keeper, which it is not."`
	IdenticalTo string   `json:"identical_to,omitempty" doc:"The key of an earlier member that has the same bytes."`
	Differences []string `json:"differences" doc:"How it differs from the keeper: resized, recompressed, mirrored, cropped and so on."`
}
