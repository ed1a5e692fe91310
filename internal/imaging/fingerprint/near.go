package fingerprint

import "encoding/binary"

//go:generate go run -C ../../dev/asm ./fingerprint -pkg fingerprint -out ../../imaging/fingerprint/avo_amd64.s -stubs ../../imaging/fingerprint/avo_amd64.go

const (
	// postingBytes is the size of an entry in a list. Its last four are the code.
	postingBytes = 8

	// NearAtOnce is the most postings that Near takes.
	NearAtOnce = 64
)

// Near returns a bit for each posting, which is set if its code is within a radius of the lookup's.
func (l Lookup) Near(postings []byte, radius int) uint64 { return l.near(postings, radius) }

func (l Lookup) nearPlain(postings []byte, radius int) (near uint64) {
	for i := range len(postings) / postingBytes {
		if l.Distance(binary.LittleEndian.Uint32(postings[i*postingBytes+4:])) <= radius {
			near |= 1 << i
		}
	}
	return near
}
