package duplicates

import (
	"strings"

	"github.com/nearset-search/nearset/internal/engine/copies"
)

// Why an identical file or a copy stays.
const (
	staysProtected   = "it is protected"
	staysReference   = "it is in the reference collection"
	staysDecided     = "it was decided to keep it"
	staysUnreadable  = "it or the keeper cannot be read"
	staysSameFile    = "it is the keeper's own file, by a hard link or a second mount"
	staysAliased     = "it is the same file as one that must stay"
	staysKeeperInBin = "the keeper is in a bin"
	staysKeeping     = "it is the keeper of another group"
	staysDamaged     = "the keeper is damaged"
	staysMoreDetail  = "it may have detail, frames or transparency that the keeper lacks"
)

// pinned says why a file stays whatever its keeper, if it does.
func (f *file) pinned() string {
	switch {
	case f.protected:
		return staysProtected
	case f.reference || f.withinReference:
		return staysReference
	case f.mark != "":
		return staysDecided
	default:
		return ""
	}
}

// whyBytesStay says what a keeper lacks of a copy's bytes, if anything.
func whyBytesStay(look copies.Look) string {
	switch {
	case look.Holds():
		return ""
	case look.A.Damaged:
		return staysDamaged
	case !look.AHoldsB:
		return staysMoreDetail
	default:
		return "the keeper lacks its " + strings.Join(look.A.Lacks.Names(), ", ")
	}
}

// whyFilesStay returns, for each file of a content whose bytes the keeper holds, why it
// is still not removable, or "" if it is.
func whyFilesStay(keeper *file, files []*file) []string {
	mustStay := map[*file]bool{}
	for _, f := range files {
		if f.pinned() != "" {
			mustStay[f.sameFile] = true
		}
	}
	reasons := make([]string, len(files))
	for i, f := range files {
		switch {
		case f.pinned() != "":
			reasons[i] = f.pinned()
		case !f.readable || !keeper.readable:
			reasons[i] = staysUnreadable
		case f.sameFile == keeper.sameFile:
			reasons[i] = staysSameFile
		case mustStay[f.sameFile]:
			reasons[i] = staysAliased
		case keeper.inBin && !f.inBin:
			reasons[i] = staysKeeperInBin
		}
	}
	return reasons
}

// freedBytes adds up the files that lose their last name when the removable keys go.
func freedBytes(members []member) (bytes int64) {
	names := map[*file]int{}
	for _, m := range members {
		if !m.removable {
			continue
		}
		names[m.sameFile]++
		if names[m.sameFile] == m.identity.Links {
			bytes += m.Size
		}
	}
	return bytes
}
