package duplicates

import "testing"

// StoreLists makes a search of several bands store the joined lists, as that of a large collection does.
func StoreLists(t *testing.T) {
	usual := mostWithCachedLists
	mostWithCachedLists = 0
	t.Cleanup(func() { mostWithCachedLists = usual })
}
