package tolerance

import "github.com/nearset-search/nearset/internal/base/neon"

func init() { measure = neon.SquaredDistances }
