package storage_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
)

func testFolderMarkers(t *testing.T, server *testenv.S3) {
	b := server.Bucket(t, "suite/markers")
	for _, marker := range []string{"markers/", "markers/empty/", "markers/full/"} {
		_, err := server.Client.PutObject(t.Context(), "suite", marker, strings.NewReader(""), 0, minio.PutObjectOptions{})
		check(t, err)
	}
	fill(t, b, "full/a")
	wantKeys(t, b, "", "", "full/a")
	wantKeys(t, b, "full/", "", "full/a")
}

func testWrongSettings(t *testing.T, server *testenv.S3) {
	fill(t, server.Bucket(t, "settings"), "a b")
	for name, c := range map[string]struct {
		env    map[string]string
		bucket string
		kind   error
		phrase string
	}{
		"bucket":     {nil, "misspelt", storage.ErrNoBucket, "s3://misspelt"},
		"access key": {map[string]string{"AWS_ACCESS_KEY_ID": "stranger"}, "settings", storage.ErrCredentials, "AWS_ACCESS_KEY_ID"},
		"secret key": {map[string]string{"AWS_SECRET_ACCESS_KEY": "guessed"}, "settings", storage.ErrCredentials, "AWS_SECRET_ACCESS_KEY"},
		"no keys":    {map[string]string{"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "settings", storage.ErrDenied, "anonymous"},
	} {
		t.Run(name, func(t *testing.T) {
			server.Setenv(t)
			for name, value := range c.env {
				t.Setenv(name, value)
			}
			b := open(t, "s3://"+c.bucket)
			wantError(t, storage.Check(t.Context(), b), c.kind, c.phrase)
			_, err := b.Stat(t.Context(), "a b")
			wantError(t, err, c.kind, c.phrase)
			_, _, err = storage.ReadAll(t.Context(), b, "a b", roomy)
			wantError(t, err, c.kind, c.phrase)
		})
	}

	t.Run("profile", func(t *testing.T) {
		server.Setenv(t)
		useProfile(t, "[profile lab]\nendpoint_url = "+server.Endpoint,
			fmt.Sprintf("[lab]\naws_access_key_id = %s\naws_secret_access_key = %s", server.AccessKey, server.SecretKey))
		t.Setenv("AWS_ENDPOINT_URL", "")
		if config, err := storage.S3ConfigFromEnv(); err != nil || config.Endpoint != server.Endpoint {
			t.Fatalf("the profile gave endpoint %q, error %v", config.Endpoint, err)
		}
		got, err := storage.ReadURL(t.Context(), "s3://settings/a b", roomy)
		if err != nil || string(got) != "a b" {
			t.Errorf("read %q, error %v", got, err)
		}
	})
}

func useProfile(t *testing.T, config, credentials string) {
	for variable, content := range map[string]string{"AWS_CONFIG_FILE": config, "AWS_SHARED_CREDENTIALS_FILE": credentials} {
		path := filepath.Join(t.TempDir(), "file")
		check(t, os.WriteFile(path, []byte(content), 0o600))
		t.Setenv(variable, path)
	}
	t.Setenv("AWS_PROFILE", "lab")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
}

const secret = "very-secret"

// mockS3 points the environment at a handler.
func mockS3(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	(&testenv.S3{Endpoint: server.URL, AccessKey: "user", SecretKey: secret}).Setenv(t)
	return server
}

func wantNoSecret(t *testing.T, err error) {
	t.Helper()
	if strings.Contains(err.Error(), secret) {
		t.Errorf("error %q shows the secret", err)
	}
}

func TestUnusableSettingsAreNamedWithoutSecrets(t *testing.T) {
	for phrase, spoil := range map[string]func(*testing.T){
		"AWS_ENDPOINT_URL": func(t *testing.T) { t.Setenv("AWS_ENDPOINT_URL", "http://user:"+secret+"@127.0.0.1") },
		"http://":          func(t *testing.T) { t.Setenv("AWS_ENDPOINT_URL", "localhost:9000") },
		"both":             func(t *testing.T) { t.Setenv("AWS_ACCESS_KEY_ID", "") },
		`"lab"`:            func(t *testing.T) { useProfile(t, "", "[lab]\naws_secret_access_key "+secret) },
		"AWS_PROFILE":      func(t *testing.T) { useProfile(t, "[profile lab]\nregion = eu-west-1", "") },
	} {
		mockS3(t, http.NotFound)
		spoil(t)
		_, err := storage.Open(parse(t, "s3://photos"))
		wantError(t, err, nil, phrase)
		wantNoSecret(t, err)
	}
}

func TestServerRefusalsAreTranslatedWithoutSecrets(t *testing.T) {
	for _, c := range []struct {
		status int
		code   string
		kind   error
	}{
		{400, "ExpiredToken", storage.ErrCredentials},
		{400, "EntityTooLarge", storage.ErrTooLarge},
		{400, "Unheard", storage.ErrRefused},
		{403, "AccessDenied", storage.ErrDenied},
		{507, "XMinioStorageFull", storage.ErrFull},
	} {
		mockS3(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>token %s</Message></Error>", c.code, secret)
		})
		err := storage.WriteAll(t.Context(), open(t, "s3://photos"), "key", nil)
		wantError(t, err, c.kind)
		wantNoSecret(t, err)
	}
}

func TestWrongEndpointIsNamed(t *testing.T) {
	server := mockS3(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><body>Console</body></html>") })
	b := open(t, "s3://photos")
	wantError(t, storage.Check(t.Context(), b), nil, "web page", "AWS_ENDPOINT_URL")

	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(server.URL, "http:", "https:", 1))
	wantError(t, storage.Check(t.Context(), open(t, "s3://photos")), nil, "HTTPS", "AWS_ENDPOINT_URL")

	server.Close()
	wantError(t, storage.Check(t.Context(), b), nil, server.URL, "refused", "AWS_ENDPOINT_URL")
}

func TestAGatewaysNotFoundIsNoMissingObject(t *testing.T) {
	mockS3(t, http.NotFound)
	_, err := open(t, "s3://photos").Stat(t.Context(), "key")
	wantError(t, err, nil, "AWS_ENDPOINT_URL")
	if errors.Is(err, storage.ErrNotFound) {
		t.Error(err)
	}
}

func TestTheBucketsOwnRegionIsUsed(t *testing.T) {
	mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		fmt.Fprint(w, "<ListBucketResult><Contents><Key>a</Key></Contents></ListBucketResult>")
	})
	wantKeys(t, open(t, "s3://photos"), "", "", "a")
}

func TestDisorderedListingIsAnError(t *testing.T) {
	mockS3(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<ListBucketResult><Contents><Key>a/b</Key></Contents><Contents><Key>a.jpg</Key></Contents></ListBucketResult>")
	})
	_, err := keysOf(open(t, "s3://photos").List(t.Context(), "", ""))
	wantError(t, err, nil, "out of order")
}

func BenchmarkReadSmallObject(b *testing.B) {
	bucket := testenv.MinIO(b).Bucket(b, "photos")
	check(b, storage.WriteAll(b.Context(), bucket, "key", make([]byte, 30_000)))
	b.ReportAllocs()
	for b.Loop() {
		_, _, err := storage.ReadAll(b.Context(), bucket, "key", roomy)
		check(b, err)
	}
}
