//go:build !amd64

package probe

var (
	sumChroma  = sumChromaPlain
	countEdges = countEdgesPlain
	project    = projectPlain
)
