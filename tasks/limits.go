package tasks

import "github.com/nearset-search/nearset/internal/store/layout"

// Limits on one request.
const (
	MaxK        = 10_000  // matches per query
	MaxQueries  = 10_000  // queries per job
	MaxMatches  = 1 << 20 // matches per job, over all its queries
	MaxExamples = 32      // positive and negative examples per query
	MaxKeys     = 100_000 // keys per partial reindex
)

// CheckName reports whether name can be a collection's.
func CheckName(name string) error { return layout.CheckName(name) }
