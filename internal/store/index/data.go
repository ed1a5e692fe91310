package index

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// A paged object is its content cut into pages, each followed by a checksum, so that
// any range of it can be read and checked with one request.
const (
	pageSize       = 8 << 10
	pageSumSize    = 8
	storedPageSize = pageSize + pageSumSize

	// pagedDomain keeps a paged object's name apart from that of a plain one with the same content.
	pagedDomain = "paged\n"
)

// Ref names a data object by its content.
type Ref struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"` // as stored
	Paged  bool   `json:"paged,omitempty"`
}

// WriteData stores a data object that is only ever read whole. Doing so twice is harmless.
func (x Index) WriteData(ctx context.Context, data []byte) (Ref, error) {
	ref := Ref{SHA256: document.Sum(data), Size: int64(len(data))}
	return ref, storage.WriteAll(ctx, x.store, x.key(dataFolder, ref.SHA256), data)
}

// WritePaged stores a data object that FetchRange can read parts of.
func (x Index) WritePaged(ctx context.Context, content []byte) (Ref, error) {
	ref := pagedRef(content)
	stored := make([]byte, 0, ref.Size)
	for page := range slices.Chunk(content, pageSize) {
		sum := ref.pageSum(int64(len(stored)/storedPageSize), page)
		stored = le.AppendUint64(append(stored, page...), sum)
	}
	return ref, storage.WriteAll(ctx, x.store, x.key(dataFolder, ref.SHA256), stored)
}

func pagedRef(content []byte) Ref {
	hash := sha256.New()
	hash.Write([]byte(pagedDomain))
	hash.Write(content)
	pages := (len(content) + pageSize - 1) / pageSize
	return Ref{SHA256: hex.EncodeToString(hash.Sum(nil)), Size: int64(len(content) + pages*pageSumSize), Paged: true}
}

// pageSum depends on the object and the page's number, so that no page passes for another.
func (r Ref) pageSum(number int64, page []byte) uint64 {
	return xxhash.Sum64(page) ^ xxhash.Sum64String(r.pageName(number))
}

func (r Ref) pageName(number int64) string { return r.SHA256 + strconv.FormatInt(number, 10) }

func (r Ref) contentSize() int64 {
	return r.Size - (r.Size+storedPageSize-1)/storedPageSize*pageSumSize
}

// eachPage checks whole stored pages, the first of which has the number first, and visits their content.
func (r Ref) eachPage(first int64, stored []byte, visit func(number int64, page []byte)) (sound bool) {
	number := first
	for page := range slices.Chunk(stored, storedPageSize) {
		end := len(page) - pageSumSize
		if end <= 0 || r.pageSum(number, page[:end]) != le.Uint64(page[end:]) {
			return false
		}
		visit(number, page[:end])
		number++
	}
	return true
}

// checkPages checks a whole paged object, and returns its content in the same memory.
func (r Ref) checkPages(stored []byte) (content []byte, sound bool) {
	content = stored[:0]
	sound = r.eachPage(0, stored, func(_ int64, page []byte) { content = append(content, page...) })
	return content, sound
}

// ReadData returns the content of a data object or a *document.DamagedError, and
// tells the next index job about the damage.
func (x Index) ReadData(ctx context.Context, ref Ref) ([]byte, error) {
	data, err := x.readStored(ctx, ref)
	if err != nil {
		return nil, err
	}
	var sound bool
	if ref.Paged {
		data, sound = ref.checkPages(data)
	} else {
		sound = document.Sum(data) == ref.SHA256
	}
	if !sound {
		return nil, x.readFailure(ctx, ref, errChecksum)
	}
	return data, nil
}

// readStored returns a data object as it is stored, having checked only its size.
func (x Index) readStored(ctx context.Context, ref Ref) ([]byte, error) {
	stored, err := x.readOrSpare(ctx, ref, func(key string) ([]byte, error) {
		data, _, err := storage.ReadAll(ctx, x.store, key, ref.Size)
		return data, err
	})
	if err == nil && int64(len(stored)) != ref.Size {
		err = errChecksum
	}
	if err != nil {
		return nil, x.readFailure(ctx, ref, err)
	}
	return stored, nil
}

var errChecksum = errors.New("its checksum does not match")

// readFailure tells damage from a store that does not answer.
func (x Index) readFailure(ctx context.Context, ref Ref, err error) error {
	key := x.key(dataFolder, ref.SHA256)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return &document.DamagedError{Key: key, Cause: "it is missing"}
	case errors.Is(err, errChecksum), errors.Is(err, storage.ErrTooLarge), errors.Is(err, storage.ErrRange):
		_ = storage.WriteAll(ctx, x.store, x.key(damageFolder, ref.SHA256), nil) // a reader may lack the right
		return &document.DamagedError{Key: key, Cause: errChecksum.Error()}
	default:
		return err
	}
}

func (x Index) malformed(ref Ref, cause error) error {
	return &document.DamagedError{Key: x.key(dataFolder, ref.SHA256), Cause: cause.Error()}
}

// writeChecked stores a block that no manifest gives a checksum for, behind its SHA-256.
func (x Index) writeChecked(ctx context.Context, key string, values [][]byte) error {
	block := encodeBlock(values)
	sum := sha256.Sum256(block)
	return storage.WriteAll(ctx, x.store, key, append(sum[:], block...))
}

func (x Index) readChecked(ctx context.Context, key string) (Block, error) {
	data, _, err := storage.ReadAll(ctx, x.store, key, document.MaxSize)
	if err != nil {
		return Block{}, err
	}
	if len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return Block{}, &document.DamagedError{Key: key, Cause: errChecksum.Error()}
	}
	block, err := parseBlock(data[sha256.Size:])
	if err != nil {
		return Block{}, &document.DamagedError{Key: key, Cause: err.Error()}
	}
	return block, nil
}
