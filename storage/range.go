package storage

import (
	"context"
	"io"
)

// ReadRange returns length bytes of an object, from offset on. An object that ends
// before them gives ErrRange. A read that stalls or breaks off is started again.
func ReadRange(ctx context.Context, b Bucket, key string, offset, length int64) (data []byte, err error) {
	if offset < 0 || length < 0 {
		return nil, b.Location().failure(key, ErrRange)
	}
	if length == 0 {
		return nil, nil
	}
	err = retry(ctx, func(ctx context.Context) error {
		body, err := b.OpenRange(ctx, key, offset, length)
		if err != nil {
			return final{err} // OpenRange has done its own retries
		}
		defer body.Close()
		data = make([]byte, length)
		_, err = io.ReadFull(body, data)
		return b.Location().failure(key, err)
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// section is a part of a body, and closes the whole.
type section struct {
	io.Reader
	io.Closer
}
