package document

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"path"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/storage"
)

// Jobs' records and results stay plain files, for other programs to read. A JSON object
// has its checksum as its first member, and any other file has it in a file beside it.
// What format 1 stored has neither, and is read unchecked.
const (
	// ChecksumSuffix ends the name of the file that holds another's checksum, as sha256sum writes it.
	ChecksumSuffix = ".sha256"

	memberStart = `{"sha256":"`
	sumDigits   = 2 * sha256.Size
	memberEnd   = `",`
	memberSize  = len(memberStart) + sumDigits + len(memberEnd)

	// A file of up to checkedAtOnce bytes is checked before any of it is returned.
	checkedAtOnce = 1 << 20
)

// WithChecksum gives a JSON object that has members one more: the checksum of the object without it.
func WithChecksum(object []byte) []byte {
	if !bytes.HasPrefix(object, []byte(`{"`)) {
		return object
	}
	return slices.Concat([]byte(memberStart+Sum(object)+memberEnd), object[1:])
}

// WithoutChecksum undoes WithChecksum, and says whether the object is sound.
func WithoutChecksum(stored []byte) (object []byte, sound bool) {
	sum, found := checksumIn(stored)
	if !found {
		return stored, true
	}
	object = slices.Concat([]byte("{"), stored[memberSize:])
	return object, Sum(object) == sum
}

func checksumIn(stored []byte) (sum string, found bool) {
	if len(stored) < memberSize || !bytes.HasPrefix(stored, []byte(memberStart)) {
		return "", false
	}
	return string(stored[len(memberStart):][:sumDigits]), true
}

// PutFile stores content, which is size bytes long, and its checksum beside it.
func PutFile(ctx context.Context, store storage.Bucket, key string, content io.ReadSeeker, size int64) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, content); err != nil {
		return err
	}
	line := hex.EncodeToString(sum.Sum(nil)) + "  " + path.Base(key) + "\n"
	if err := storage.WriteAll(ctx, store, key+ChecksumSuffix, []byte(line)); err != nil {
		return err
	}
	return store.Put(ctx, key, content, size)
}

// OpenFile streams what PutFile stored, and gives its size. A damaged file gives an error
// at once if it is small, and otherwise in place of its last bytes.
func OpenFile(ctx context.Context, store storage.Bucket, key string) (io.ReadCloser, int64, error) {
	const longestLine = 4 << 10
	line, _, err := storage.ReadAll(ctx, store, key+ChecksumSuffix, longestLine)
	unchecked := errors.Is(err, storage.ErrNotFound)
	if err != nil && !unchecked {
		return nil, 0, err
	}
	body, object, err := store.Open(ctx, key)
	if err != nil || unchecked {
		return body, object.Size, err
	}
	return checked(key, body, body, object.Size, string(line[:min(len(line), sumDigits)]))
}

// OpenObject is OpenFile for a JSON object that was stored WithChecksum. It leaves that out.
func OpenObject(ctx context.Context, store storage.Bucket, key string) (io.ReadCloser, int64, error) {
	body, object, err := store.Open(ctx, key)
	if err != nil {
		return nil, 0, err
	}
	buffered := bufio.NewReader(body)
	start, _ := buffered.Peek(memberSize) // a failure comes up again
	sum, found := checksumIn(start)
	if !found {
		return readCloser{buffered, body}, object.Size, nil
	}
	_, _ = buffered.Discard(memberSize) // they are buffered
	return checked(key, io.MultiReader(bytes.NewReader([]byte("{")), buffered), body, object.Size-int64(memberSize)+1, sum)
}

type readCloser struct {
	io.Reader
	io.Closer
}

func checked(key string, content io.Reader, body io.Closer, size int64, sum string) (io.ReadCloser, int64, error) {
	reader := &checkingReader{content: content, key: key, left: size, hash: sha256.New(), want: sum}
	if size > checkedAtOnce {
		return readCloser{reader, body}, size, nil
	}
	defer body.Close()
	data, err := io.ReadAll(reader)
	if err != nil {
		return nil, 0, err
	}
	return io.NopCloser(bytes.NewReader(data)), size, nil
}

// checkingReader holds back the last bytes of content whose checksum is not the one wanted.
type checkingReader struct {
	content io.Reader
	key     string
	left    int64
	hash    hash.Hash
	want    string
}

func (r *checkingReader) Read(buffer []byte) (int, error) {
	n, err := r.content.Read(buffer)
	r.hash.Write(buffer[:n])
	r.left -= int64(n)
	if (r.left <= 0 || errors.Is(err, io.EOF)) && hex.EncodeToString(r.hash.Sum(nil)) != r.want {
		return 0, problem.Conflict("the stored object %s is damaged (its checksum does not match); run its job again", r.key)
	}
	return n, err
}
