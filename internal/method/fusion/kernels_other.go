//go:build !amd64

package fusion

var (
	splitOpponents = splitOpponentsPlain
	sumEdges       = sumEdgesPlain
	sumColours     = sumColoursPlain
	narrow         = narrowPlain
	addToTallies   = tallyPlain
)
