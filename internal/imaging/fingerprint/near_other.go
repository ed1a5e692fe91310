//go:build !amd64

package fingerprint

func (l Lookup) near(postings []byte, radius int) uint64 { return l.nearPlain(postings, radius) }
