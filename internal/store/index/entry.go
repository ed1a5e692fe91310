package index

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"
)

// State is what the index knows about a key.
type State uint8

// The values are stored.
const (
	Image     State = iota // it can be searched
	Skipped                // it is not a usable image, and is left alone until it changes
	Postponed              // it was skipped for a reason that may pass, and is tried again
	Removed                // it is gone, which hides its entries in older layers
)

// Digest is the first half of a file's SHA-256.
type Digest [16]byte

// DigestOf returns the Digest of a file's bytes.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(sum[:])
}

// ID names an image for as long as its content stays the same, wherever it is moved.
// IDs ascend, and none is used twice in an index. It is 0 until format 1 is upgraded.
type ID uint64

// FirstID is the lowest ID that a generation gives to the images that it adds.
func FirstID(generation int64) ID { return ID(generation) << 32 }

// Generation is the one that gave the ID.
func (id ID) Generation() int64 { return int64(id >> 32) }

// Entry is one object of the source.
type Entry struct {
	Key     string
	Version string // the source's change token
	State   State
	Reason  string // why it was skipped

	ID            ID
	Size          int64
	Width, Height int
	Digest        Digest
	Modified      time.Time // zero if it is not known

	// FileStamp and Access stand for storage.Object's Content and Access, by which a
	// file that was renamed or given other permissions is known without reading it.
	FileStamp uint64
	Access    uint32

	// Incomplete says that the image could not be read when a column was added.
	Incomplete bool

	// Presumed says that this Version was taken to have the Digest without being read, after
	// a chmod or a move of the source to another disk.
	Presumed bool
}

// HoldsGiven reports whether the entry is the removal of an image that users gave values to.
// Its row keeps them, with the image's ID and Digest, in case the file was only moved.
// Modified is when it was removed.
func (e Entry) HoldsGiven() bool { return e.State == Removed && e.Digest != Digest{} }

// The bits at atFlags.
const (
	flagIncomplete = 1 << iota
	flagPresumed
	allFlags = flagIncomplete | flagPresumed
)

// Offsets in an encoded entry. The key, the version and the reason follow the header.
const (
	atState         = 0
	atSize          = 1
	atWidth         = 9
	atHeight        = 13
	atDigest        = 17
	atKeyLength     = 33
	atVersionLength = 35
	atID            = 37 // where the header of format 1 ends
	atModified      = 45
	atFileStamp     = 53
	atAccess        = 61
	atFlags         = 65
	entryHeader     = 66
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
	le.PutUint64(data[atID:], uint64(e.ID))
	if !e.Modified.IsZero() {
		le.PutUint64(data[atModified:], uint64(e.Modified.UnixNano()))
	}
	le.PutUint64(data[atFileStamp:], e.FileStamp)
	le.PutUint32(data[atAccess:], e.Access)
	if e.Incomplete {
		data[atFlags] |= flagIncomplete
	}
	if e.Presumed {
		data[atFlags] |= flagPresumed
	}
	return append(append(append(data, e.Key...), e.Version...), e.Reason...)
}

// encodedEntry is read in place, so that a million of them cost no allocation.
type encodedEntry []byte

func (e encodedEntry) valid() bool {
	return len(e) >= entryHeader && e.state() <= Removed && e[atFlags] <= allFlags && e.versionEnd() <= len(e)
}

func (e encodedEntry) state() State    { return State(e[atState]) }
func (e encodedEntry) digest() Digest  { return Digest(e[atDigest:]) }
func (e encodedEntry) key() []byte     { return e[entryHeader:e.keyEnd()] }
func (e encodedEntry) keyEnd() int     { return entryHeader + int(le.Uint16(e[atKeyLength:])) }
func (e encodedEntry) versionEnd() int { return e.keyEnd() + int(le.Uint16(e[atVersionLength:])) }

func (e encodedEntry) decode() Entry {
	entry := Entry{
		Key:        string(e.key()),
		Version:    string(e[e.keyEnd():e.versionEnd()]),
		State:      e.state(),
		Reason:     string(e[e.versionEnd():]),
		ID:         ID(le.Uint64(e[atID:])),
		Size:       int64(le.Uint64(e[atSize:])),
		Width:      int(le.Uint32(e[atWidth:])),
		Height:     int(le.Uint32(e[atHeight:])),
		Digest:     e.digest(),
		FileStamp:  le.Uint64(e[atFileStamp:]),
		Access:     le.Uint32(e[atAccess:]),
		Incomplete: e[atFlags]&flagIncomplete != 0,
		Presumed:   e[atFlags]&flagPresumed != 0,
	}
	if modified := int64(le.Uint64(e[atModified:])); modified != 0 {
		entry.Modified = time.Unix(0, modified).UTC()
	}
	return entry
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

// parseFormat1Entries gives each entry zeros for the fields that format 1 lacks.
func parseFormat1Entries(data []byte) (Block, error) {
	block, err := parseBlock(data)
	if err != nil {
		return Block{}, err
	}
	var zeros [entryHeader - atID]byte
	entries := make([][]byte, block.Len())
	for i := range entries {
		old := block.At(i)
		if len(old) < atID {
			return Block{}, errMalformed
		}
		entries[i] = slices.Concat(old[:atID], zeros[:], old[atID:])
	}
	return parseEntries(encodeBlock(entries))
}
