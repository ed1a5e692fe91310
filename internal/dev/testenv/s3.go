package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/nearset-search/nearset/storage"
)

const region = "us-east-1"

// S3 is a real S3 server on loopback.
type S3 struct {
	// Endpoint is the server's URL.
	Endpoint             string
	AccessKey, SecretKey string
	// Client reaches the server directly, never through a Proxy.
	Client *minio.Client
}

func newS3(t testing.TB, port string) *S3 {
	t.Helper()
	address := net.JoinHostPort(loopback, port)
	s := &S3{Endpoint: "http://" + address, AccessKey: "nearset-test", SecretKey: rand.Text()}
	var err error
	s.Client, err = minio.New(address, &minio.Options{Creds: s.credentials(), Region: region, MaxRetries: 1})
	check(t, err)
	return s
}

func (s *S3) credentials() *credentials.Credentials {
	return credentials.NewStaticV4(s.AccessKey, s.SecretKey, "")
}

// MinIO starts a MinIO that lasts as long as the test.
func MinIO(t testing.TB) *S3 {
	t.Helper()
	return startMinIO(t)
}

// NotifyingMinIO starts a MinIO whose target arn:minio:sqs::NEARSET:webhook posts
// bucket notifications to a URL, with a token.
func NotifyingMinIO(t testing.TB, url, token string) *S3 {
	t.Helper()
	return startMinIO(t, "MINIO_NOTIFY_WEBHOOK_ENABLE_NEARSET=on", "MINIO_NOTIFY_WEBHOOK_ENDPOINT_NEARSET="+url, "MINIO_NOTIFY_WEBHOOK_AUTH_TOKEN_NEARSET="+token)
}

func startMinIO(t testing.TB, env ...string) *S3 {
	t.Helper()
	port := freePort(t)
	s := newS3(t, port)
	env = append(env,
		"MINIO_ROOT_USER="+s.AccessKey, "MINIO_ROOT_PASSWORD="+s.SecretKey,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	)
	launch(t, t.TempDir(), env, []string{"minio", "server", "data", "--address", net.JoinHostPort(loopback, port)}, s.writable)
	return s
}

// SeaweedFS starts a SeaweedFS that lasts as long as the test.
func SeaweedFS(t testing.TB) *S3 {
	t.Helper()
	dir := t.TempDir()
	port := freePort(t)
	s := newS3(t, port)
	identities := fmt.Appendf(nil, `{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "Write", "List", "Tagging"]}]}`, s.AccessKey, s.SecretKey)
	check(t, os.WriteFile(filepath.Join(dir, "s3.json"), identities, 0o600))

	argv := []string{
		"weed", "-logtostderr", "server", "-dir=.", "-ip=" + loopback, "-ip.bind=" + loopback,
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64",
		"-volume.max=1000", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.port=" + port, "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	for _, part := range []string{"master", "volume", "filer"} {
		argv = append(argv, "-"+part+".port="+freePort(t))
	}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		grpc := freePort(t)
		argv = append(argv, "-"+part+".port.grpc="+grpc)
		t.Cleanup(func() { _ = os.Remove("/tmp/seaweedfs-" + part + "-grpc-" + grpc + ".sock") }) // no flag moves it
	}
	launch(t, dir, nil, argv, s.writable)
	return s
}

// writable is the test of readiness, since both servers answer before they can
// store. A new SeaweedFS also holds back its second bucket for 15 s.
func (s *S3) writable(ctx context.Context) error {
	for _, bucket := range []string{"readiness-1", "readiness-2"} {
		if err := s.ensureBucket(ctx, bucket); err != nil {
			return err
		}
		if _, err := s.Client.PutObject(ctx, bucket, "probe", strings.NewReader("x"), 1, minio.PutObjectOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (s *S3) ensureBucket(ctx context.Context, name string) error {
	if exists, err := s.Client.BucketExists(ctx, name); exists || err != nil {
		return err
	}
	return s.Client.MakeBucket(ctx, name, minio.MakeBucketOptions{})
}

// Config returns the settings that reach the server.
func (s *S3) Config() storage.S3Config {
	return storage.S3Config{Endpoint: s.Endpoint, Region: region, Credentials: s.credentials()}
}

// Bucket opens "bucket" or "bucket/prefix", and makes the bucket if it is missing.
func (s *S3) Bucket(t testing.TB, name string) storage.Bucket {
	t.Helper()
	location, err := storage.ParseLocation("s3://" + name)
	check(t, err)
	check(t, s.ensureBucket(t.Context(), location.Bucket))
	bucket, err := s.Config().Open(location)
	check(t, err)
	return bucket
}

// Env returns the NAME=value settings that lead a process to this server, and
// away from any account of the person who runs the tests.
func (s *S3) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.Endpoint, "AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + s.AccessKey, "AWS_SECRET_ACCESS_KEY=" + s.SecretKey,
		"AWS_ENDPOINT_URL_S3=", "AWS_SESSION_TOKEN=", "AWS_PROFILE=", "NEARSET_AWS_ROLE=",
		"NEARSET_STORE_PROFILE=", "NEARSET_STORE_ENDPOINT_URL=", "NEARSET_STORE_ACCESS_KEY_ID=", "NEARSET_STORE_SECRET_ACCESS_KEY=",
		"AWS_ENDPOINT_URL_STS=", "AWS_ENDPOINT_URL_SSO=", "AWS_ENDPOINT_URL_SSO_OIDC=", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=",
		"AWS_WEB_IDENTITY_TOKEN_FILE=", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=", "AWS_CONTAINER_CREDENTIALS_FULL_URI=",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// Setenv applies Env to this process for the rest of the test.
func (s *S3) Setenv(t testing.TB) {
	for _, setting := range s.Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}
