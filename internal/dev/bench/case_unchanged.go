package main

import (
	"net/http"
	"os"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

func unchangedSource(b *bench) {
	n := b.scaled(100_000, 1000)
	folder := must(storage.Open(must(storage.ParseLocation(b.album(b.wang(100), n).folder))))
	b.folderSite(b.TempDir()).besideListing(folder, count(n)+" unchanged files")

	minio := testenv.MinIO(b)
	bucket, s := minio.Bucket(b, "photos"), b.bucketSite(minio, "store")
	objects := count(b.upload(bucket, [][]byte{scene.JPEG(1, 48, 32)}, n, 100*time.Second)) + " unchanged objects on MinIO"
	s.besideListing(bucket, objects)

	proxy := minio.Proxy(b)
	s.with(proxy.Env()...).index(0, "--name", "c")
	require(proxy.Count(http.MethodGet, "/photos/") > 0, "the listing did not pass the proxy")
	downloads := proxy.Count(http.MethodGet, "/photos/photos/")
	b.print(row{work: "Reindex " + objects + ": downloads", target: "0", ours: count(downloads), missed: downloads > 0})
}

// besideListing writes the index that a source would have, and times a reindex.
func (s site) besideListing(source storage.Bucket, what string) {
	var objects []storage.Object
	for object, err := range source.List(s.ctx, "", "") {
		objects = append(objects, must(object, err))
	}
	s.publishCollages("c", source.Location().String(), len(objects), func(i int, row *index.Row, others [][]byte) {
		row.Key = objects[i].Key
		row.Version = objects[i].Version
		row.Signatures = append(row.Signatures, others...)
	})

	listing := s.steady(processID(os.Getpid()).cpu, func(int) {
		for _, err := range source.List(s.ctx, "", "") {
			check(err)
		}
	})
	ours := s.best(func() cost {
		result, spent := s.index(0, "--name", "c")
		require(result.Unchanged == len(objects), "wanted %d unchanged, and got %+v", len(objects), result)
		return spent
	})
	s.slower("Reindex "+what+", wall", ours.wall, rival{"listing", listing.wall}, 1.2)
	s.slower("Reindex "+what, ours.cpu, rival{"listing", listing.cpu}, noTarget)
}
