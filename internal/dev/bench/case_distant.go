package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

func distantStore(b *bench) {
	const delay = 30 * time.Millisecond
	minio := testenv.MinIO(b)
	n := b.upload(minio.Bucket(b, "photos"), readAll(b.wang(wangSize)), b.scaled(8000, 200), time.Hour)

	// The source and the store are both behind the proxy, with or without its delay.
	proxy := minio.Proxy(b)
	requests := 0
	indexThrough := func(store string, fault testenv.Fault) time.Duration {
		s := b.siteOf(minio.Bucket(b, store)).with(proxy.Env()...)
		proxy.Inject(func(*http.Request) testenv.Fault { requests++; return fault })
		_, spent := s.index(n, "s3://photos", "--name", "c")
		proxy.Inject(nil)
		return spent.wall
	}
	near := indexThrough("near", testenv.Pass)
	perImage := float64(requests) / float64(n)
	far := indexThrough("far", testenv.Delay(delay))

	work := "Index " + count(n) + " Wang JPEGs on MinIO"
	b.faster(fmt.Sprintf("%s, %s away, wall", work, brief(delay)), far, rival{"no delay", near}, 0.8)
	b.note(work+": requests per image, fit included", figure(perImage))
}
