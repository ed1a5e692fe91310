package duplicates

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/closelook"
	"github.com/nearset-search/nearset/internal/store/decision"
)

// A criterion is one step in the keeper's order. compare is negative if a is the
// one to keep, and zero if the next criterion must decide.
type criterion struct {
	reason  string
	compare func(a, b *file, look copies.Look) int
}

// The reasons that rest on a decision.
const (
	keptAsChosen = "it was chosen"
	keptInReview = "it was kept in a review"
)

// byWishes is what the user asked for, and where the files are. It needs no close look.
var byWishes = []criterion{
	{keptAsChosen, whichever(func(f *file) bool { return f.mark == decision.Keeper })},
	{"it is protected", whichever(func(f *file) bool { return f.protected })},
	{"it is not in a bin", whichever(func(f *file) bool { return !f.inBin })},
	{"it is in the reference collection", whichever(func(f *file) bool { return f.reference })},
	{"it is preferred", func(a, b *file, _ copies.Look) int { return cmp.Compare(a.preference, b.preference) }},
	{"it can be read", whichever(func(f *file) bool { return f.readable })},
}

// byPicture finds nothing to choose between identical files.
var byPicture = []criterion{
	{"it is not damaged", func(_, _ *file, look copies.Look) int { return trueFirst(!look.A.Damaged, !look.B.Damaged) }},
	{"it shows the most, with the most detail", func(_, _ *file, look copies.Look) int { return sideFirst(look.Better) }},
	{"it has capture metadata", func(_, _ *file, look copies.Look) int { return trueFirst(look.A.Captured, look.B.Captured) }},
	{"it is the earlier generation of encoding", func(_, _ *file, look copies.Look) int { return sideFirst(look.Earlier) }},
	{"it holds more", func(_, _ *file, look copies.Look) int { return trueFirst(look.Holds(), look.Reversed().Holds()) }},
}

// byHistory ends in a criterion that tells any two files apart.
var byHistory = []criterion{
	{keptInReview, whichever(func(f *file) bool { return f.mark == decision.KeepAll })},
	{"its name is not that of a copy", whichever(func(f *file) bool { return !f.namedAsCopy })},
	{"it is the older file", func(a, b *file, _ copies.Look) int { return a.identity.Modified.Compare(b.identity.Modified) }},
	{"its key comes first", func(a, b *file, _ copies.Look) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.collection, b.collection))
	}},
}

var (
	keeperOrder = slices.Concat(byWishes, byPicture, byHistory)
	twinOrder   = slices.Concat(byWishes, byHistory)
)

// compareBy compares two files by the first criterion that tells them apart, and gives its reason.
func compareBy(order []criterion, a, b *file, look copies.Look) (int, string) {
	for _, c := range order {
		if outcome := c.compare(a, b, look); outcome != 0 {
			return outcome, c.reason
		}
	}
	return 0, ""
}

// compareTwins orders files that have the same bytes.
func compareTwins(a, b *file) int {
	outcome, _ := compareBy(twinOrder, a, b, copies.Look{})
	return outcome
}

// compareUnseen guesses the keeper's order before any close look. A good guess saves looks.
func compareUnseen(a, b *file) int {
	if outcome, _ := compareBy(byWishes, a, b, copies.Look{}); outcome != 0 {
		return outcome
	}
	return cmp.Or(cmp.Compare(b.pixels(), a.pixels()), cmp.Compare(b.Size, a.Size), compareTwins(a, b))
}

func whichever(has func(*file) bool) func(a, b *file, _ copies.Look) int {
	return func(a, b *file, _ copies.Look) int { return trueFirst(has(a), has(b)) }
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

func sideFirst(side closelook.Side) int { return trueFirst(side == closelook.A, side == closelook.B) }

// What browsers and file managers add to a name that is taken.
const copyWords = `(copy|kopie|kopia|copie|c[oó]pia|копия|副本|コピー)`

var copyName = regexp.MustCompile(`(?i)\(\d{1,3}\)$|[ _(の-]` + copyWords + `\)?( \d+)?$|^copy (\(\d+\) )?of `)

func namedAsCopy(key string) bool {
	name := path.Base(key)
	return copyName.MatchString(strings.TrimSuffix(name, path.Ext(name)))
}
