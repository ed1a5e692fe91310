package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// s3Bucket is a Bucket on an S3 server.
type s3Bucket struct {
	location  Location
	config    S3Config
	endpoint  *url.URL
	transport s3Transport
	throttle  throttle
	client    atomic.Pointer[regionalClient]
}

const payerHeader, payer = "X-Amz-Request-Payer", "requester"

type regionalClient struct {
	*minio.Core
	region string
}

// Open returns the bucket at an S3 location, without contacting the server.
func (c S3Config) Open(location Location) (Bucket, error) {
	endpoint, err := c.endpointURL()
	if err != nil {
		return nil, err
	}
	b := &s3Bucket{location: location, config: c, endpoint: endpoint}
	if c.Authorities != nil {
		b.transport.own = newConnections(c.Authorities)
	}
	if err := b.useRegion(cmp.Or(c.Region, defaultRegion)); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *s3Bucket) useRegion(region string) error {
	core, err := minio.NewCore(b.endpoint.Host, &minio.Options{
		Creds:      cmp.Or(b.config.Credentials, credentials.NewStaticV4("", "", "")),
		Secure:     b.endpoint.Scheme == "https",
		Region:     region,
		Transport:  &b.transport,
		MaxRetries: 1, // call retries, and covers broken bodies too
	})
	if err == nil {
		// The library's own choice is dual-stack hosts, which private endpoints do not serve.
		core.SetS3EnableDualstack(b.config.DualStack || strings.Contains(b.endpoint.Host, ".dualstack."))
		b.client.Store(&regionalClient{core, region})
	}
	return err
}

// call retries a request, in the bucket's own region once the server has named it.
func (b *s3Bucket) call(ctx context.Context, request func(context.Context, *minio.Core) error) error {
	return retry(ctx, func(ctx context.Context) error {
		if err := b.throttle.wait(ctx); err != nil {
			return final{err}
		}
		client := b.client.Load()
		err := request(ctx, client.Core)
		if err == nil {
			b.throttle.admitted()
			return nil
		}
		if ctx.Err() != nil && !isFinal(err) {
			return final{ctx.Err()}
		}
		if region := correctRegion(err); region != "" && region != client.region {
			return cmp.Or(b.useRegion(region), err)
		}
		err = b.explain(err)
		if errors.Is(err, errSlowDown) {
			b.throttle.refused()
		}
		return err
	})
}

func (b *s3Bucket) Location() Location { return b.location }

// read is call for a request that reads one object.
func (b *s3Bucket) read(ctx context.Context, key string, request func(context.Context, *minio.Core) error) error {
	switch {
	case hasSegment(key, ".."):
		return b.location.failure(key, fmt.Errorf("%w: %w", ErrNotFound, ErrUnsafeKey))
	case isMarker(key) || strings.Contains(key, "\x00"):
		return b.location.failure(key, ErrNotFound)
	}
	return b.location.failure(key, b.call(ctx, func(ctx context.Context, client *minio.Core) error {
		if hasSegment(key, ".") {
			if held, err := b.holdsLiterally(ctx, client, key); err != nil || !held {
				return cmp.Or[error](err, final{ErrNotFound})
			}
		}
		return request(ctx, client)
	}))
}

func (b *s3Bucket) getOptions() (options minio.GetObjectOptions) {
	if b.config.RequesterPays {
		options.Set(payerHeader, payer)
	}
	return options
}

func (b *s3Bucket) Stat(ctx context.Context, key string) (object Object, err error) {
	err = b.read(ctx, key, func(ctx context.Context, client *minio.Core) error {
		info, err := client.StatObject(ctx, b.location.Bucket, b.location.prefix()+key, b.getOptions())
		if status := minio.ToErrorResponse(err).StatusCode; status/100 == 4 || status == http.StatusServiceUnavailable {
			// The answer to HEAD has no body to tell a missing key from a missing bucket, bad keys
			// from a refusal, or SlowDown from an outage.
			var body io.ReadCloser
			if body, info, err = b.get(ctx, client, key, b.getOptions()); err == nil {
				_ = body.Close()
			}
		}
		if err == nil {
			object = describeObject(key, info)
		}
		return err
	})
	return object, err
}

func (b *s3Bucket) Open(ctx context.Context, key string) (body io.ReadCloser, object Object, err error) {
	err = b.read(ctx, key, func(ctx context.Context, client *minio.Core) error {
		opened, info, err := b.get(ctx, client, key, b.getOptions())
		if err == nil {
			body, object = opened, describeObject(key, info)
		}
		return err
	})
	return body, object, err
}

func (b *s3Bucket) OpenRange(ctx context.Context, key string, offset, length int64) (body io.ReadCloser, err error) {
	options := b.getOptions()
	options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	err = b.read(ctx, key, func(ctx context.Context, client *minio.Core) error {
		opened, info, err := b.get(ctx, client, key, options)
		if err != nil {
			return err
		}
		if info.Size >= 0 && info.Size < length {
			_ = opened.Close()
			return final{ErrRange}
		}
		if offset > 0 && info.Headers.Get("Content-Range") == "" {
			_ = opened.Close()
			return final{fmt.Errorf("%s ignores ranges; check the proxy before it", b.endpoint)}
		}
		body = section{io.LimitReader(opened, length), opened}
		return nil
	})
	return body, err
}

func (b *s3Bucket) get(ctx context.Context, client *minio.Core, key string, options minio.GetObjectOptions) (io.ReadCloser, minio.ObjectInfo, error) {
	body, info, _, err := client.GetObject(ctx, b.location.Bucket, b.location.prefix()+key, options)
	if err == nil && info.Size == 0 && info.ETag == "" { // how SeaweedFS serves a folder
		_ = body.Close()
		return nil, info, final{ErrNotFound}
	}
	return body, info, err
}

func describeObject(key string, info minio.ObjectInfo) Object {
	return Object{Key: key, Size: info.Size, Version: info.ETag, Content: info.ETag, Modified: info.LastModified}
}

func (b *s3Bucket) Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error {
	const largestSinglePut = 5 << 30
	if !validKey(key) {
		return b.location.failure(key, errBadKey)
	}
	return b.location.failure(key, b.call(ctx, func(ctx context.Context, client *minio.Core) error {
		if err := rewind(content, size); err != nil {
			return final{err}
		}
		reader := &attemptReader{content: content}
		defer reader.end()
		_, err := client.Client.PutObject(ctx, b.location.Bucket, b.location.prefix()+key, reader, size,
			minio.PutObjectOptions{DisableMultipart: size <= largestSinglePut})
		return err
	}))
}

// An attemptReader gives one attempt the use of a reader. net/http may go on reading after a
// request has failed, which would take bytes from the next attempt.
type attemptReader struct {
	mutex   sync.Mutex
	content io.Reader
}

func (l *attemptReader) Read(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.content == nil {
		return 0, io.ErrClosedPipe
	}
	return l.content.Read(p)
}

func (l *attemptReader) end() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.content = nil
}

func (b *s3Bucket) Delete(ctx context.Context, key string) error {
	if !validKey(key) {
		return nil
	}
	err := b.call(ctx, func(ctx context.Context, client *minio.Core) error {
		return client.RemoveObject(ctx, b.location.Bucket, b.location.prefix()+key, minio.RemoveObjectOptions{})
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return b.location.failure(key, err)
}
