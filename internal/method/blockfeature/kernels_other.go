//go:build !amd64

package blockfeature

var (
	sumChroma  = sumChromaPlain
	countEdges = countEdgesPlain
	project    = projectPlain
)
