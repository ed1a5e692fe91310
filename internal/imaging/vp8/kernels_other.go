//go:build !amd64

package vp8

func predictBlock(p plane, corner int, b *blend) { predictBlockPlain(p, corner, b) }

func addResidual(p plane, corner int, b *block) { addResidualPlain(p, corner, b) }

func filterEdge(e *edge) { filterEdgePlain(e) }
