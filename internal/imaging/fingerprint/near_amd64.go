package fingerprint

import "golang.org/x/sys/cpu"

func (l Lookup) near(postings []byte, radius int) uint64 {
	// The kernel takes whole groups, and so reads on into the next list.
	const groupBytes = 8 * postingBytes
	whole := (len(postings) + groupBytes - 1) / groupBytes * groupBytes
	if !cpu.X86.HasAVX2 || whole == 0 || whole > cap(postings) {
		return l.nearPlain(postings, radius)
	}
	near := nearAVX2(postings[:whole], l.Code, l.Trust, uint32(radius+1))
	return near & (1<<(len(postings)/postingBytes) - 1)
}
