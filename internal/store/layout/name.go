package layout

import (
	"regexp"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Names are lower case, so that they mean the same on every file system.
var collectionName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

const longestName = 63

// CheckName reports whether name can be a collection's.
func CheckName(name string) error {
	if len(name) > longestName || !collectionName.MatchString(name) {
		return problem.Invalid("%q cannot name a collection; use 1 to 63 lower-case letters, digits, - and _", name)
	}
	return nil
}
