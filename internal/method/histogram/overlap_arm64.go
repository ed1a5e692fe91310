package histogram

import "github.com/nearset-search/nearset/internal/base/neon"

func overlap(a, b *histogram) (lesser, greater uint32) { return neon.Overlap(a[:], b[:]) }
