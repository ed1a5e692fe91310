package intermediate

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/nearset-search/nearset/internal/base/tempfile"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// Publish stores what write produces, of any size, by way of a temporary file.
// write need not check for errors: the first one is kept, and returned from here.
func Publish(ctx context.Context, store storage.Bucket, key string, write func(*bufio.Writer) error) error {
	file, err := tempfile.New()
	if err != nil {
		return err
	}
	defer file.Discard()

	buffer := bufio.NewWriterSize(file, 256<<10)
	if err := cmp.Or(write(buffer), buffer.Flush()); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return document.PutFile(ctx, store, key, file, size)
}
