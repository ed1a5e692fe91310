package index

import "encoding/binary"

// State is what the index knows about a key.
type State uint8

// The values are stored.
const (
	Image     State = iota // it has a signature in every column
	Skipped                // it is not a usable image, and is left alone until it changes
	Postponed              // it was skipped for a reason that may pass, and is tried again
	Removed                // it is gone, which hides its entries in older layers
)

// Digest is the first half of a file's SHA-256.
type Digest [16]byte

// Entry is one object of the source.
type Entry struct {
	Key     string
	Version string // the source's change token
	State   State
	Reason  string // why it was skipped

	Size          int64
	Width, Height int
	Digest        Digest
}

// Offsets in an encoded entry. The key, the version and the reason follow the header.
const (
	atState, atSize, atWidth, atHeight, atDigest, atKeyLength, atVersionLength, entryHeader = 0, 1, 9, 13, 17, 33, 35, 37
)

var le = binary.LittleEndian

func (e Entry) encode() []byte {
	data := make([]byte, entryHeader, entryHeader+len(e.Key)+len(e.Version)+len(e.Reason))
	data[atState] = byte(e.State)
	le.PutUint64(data[atSize:], uint64(e.Size))
	le.PutUint32(data[atWidth:], uint32(e.Width))
	le.PutUint32(data[atHeight:], uint32(e.Height))
	copy(data[atDigest:], e.Digest[:])
	le.PutUint16(data[atKeyLength:], uint16(len(e.Key)))
	le.PutUint16(data[atVersionLength:], uint16(len(e.Version)))
	return append(append(append(data, e.Key...), e.Version...), e.Reason...)
}

// encodedEntry is read in place, so that a million of them cost no allocation.
type encodedEntry []byte

func (e encodedEntry) valid() bool {
	return len(e) >= entryHeader && e.state() <= Removed && e.versionEnd() <= len(e)
}

func (e encodedEntry) state() State    { return State(e[atState]) }
func (e encodedEntry) key() []byte     { return e[entryHeader:e.keyEnd()] }
func (e encodedEntry) keyEnd() int     { return entryHeader + int(le.Uint16(e[atKeyLength:])) }
func (e encodedEntry) versionEnd() int { return e.keyEnd() + int(le.Uint16(e[atVersionLength:])) }

func (e encodedEntry) decode() Entry {
	return Entry{
		Key:     string(e.key()),
		Version: string(e[e.keyEnd():e.versionEnd()]),
		State:   e.state(),
		Reason:  string(e[e.versionEnd():]),
		Size:    int64(le.Uint64(e[atSize:])),
		Width:   int(le.Uint32(e[atWidth:])),
		Height:  int(le.Uint32(e[atHeight:])),
		Digest:  Digest(e[atDigest:]),
	}
}

func parseEntries(data []byte) (Block, error) {
	block, err := parseBlock(data)
	for i := range block.Len() {
		if !encodedEntry(block.At(i)).valid() {
			return Block{}, errMalformed
		}
	}
	return block, err
}
