//go:build !amd64

package vector

func pack(panel, rows []byte, dims int) { packPlain(panel, rows, dims) }

func split(ranks []Rank, pivot Rank) int { return splitPlain(ranks, pivot) }

func sortIfShort([]Rank) (sorted bool) { return false }
