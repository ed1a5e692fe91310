package intermediate

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/nearset-search/nearset/storage"
)

// Publish stores what write produces, of any size, by way of a temporary file.
// write need not check for errors: the first one is kept, and returned from here.
func Publish(ctx context.Context, store storage.Bucket, key string, write func(*bufio.Writer) error) error {
	file, err := os.CreateTemp("", "nearset-")
	if err != nil {
		return fmt.Errorf("a result needs a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	// Where an open file can be removed, not even a killed worker leaves it behind.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	defer file.Close()

	buffer := bufio.NewWriterSize(file, 256<<10)
	if err := cmp.Or(write(buffer), buffer.Flush()); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return store.Put(ctx, key, file, size)
}
