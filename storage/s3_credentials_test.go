package storage_test

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearset-search/nearset/storage"
)

var signer = regexp.MustCompile(`Credential=([^/]+)/`)

func signerOf(r *http.Request) string {
	if match := signer.FindStringSubmatch(r.Header.Get("Authorization")); match != nil {
		return match[1]
	}
	return "anonymous"
}

// listSigner lists one object, named after the server and the request's access key.
func listSigner(server string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<ListBucketResult><Contents><Key>%s:%s</Key></Contents></ListBucketResult>", server, signerOf(r))
	}
}

// mockAWS serves S3, and sends the SDK's every other request to issuer. No name
// resolves meanwhile, so a mistake cannot reach AWS.
func mockAWS(t *testing.T, issuer http.HandlerFunc) (issuerURL string) {
	resolver := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = resolver })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		t.Error("a host name was looked up")
		return nil, errors.ErrUnsupported
	}}
	for _, proxy := range []string{"HTTPS_PROXY", "https_proxy"} {
		t.Setenv(proxy, "")
	}
	s3, other := mockS3(t, listSigner("s3")), httptest.NewServer(issuer)
	t.Cleanup(other.Close)
	t.Setenv("AWS_ENDPOINT_URL_S3", s3.URL)
	t.Setenv("AWS_ENDPOINT_URL", other.URL)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", other.URL)
	return other.URL
}

func unasked(t *testing.T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("keys were asked for at %s", r.URL)
		w.WriteHeader(http.StatusForbidden)
	}
}

const roleProfile, baseKeys = "[profile lab]\nrole_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = base", "[base]\naws_access_key_id = base\naws_secret_access_key = " + secret

func TestAProfilesRoleIsAssumedAndRenewed(t *testing.T) {
	var calls atomic.Int32
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		call := calls.Add(1)
		lifetime := map[bool]time.Duration{true: time.Second, false: time.Hour}[call == 1]
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s-role-%d</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
			<SessionToken>t</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`,
			signerOf(r), call, time.Now().Add(lifetime).UTC().Format(time.RFC3339))
	})
	useProfile(t, roleProfile, baseKeys)
	b := open(t, "s3://photos")
	check(t, storage.Check(t.Context(), b))
	for range 2 {
		wantKeys(t, b, "", "", "s3:base-role-2")
	}
}

func TestAPrivateAuthorityIsTrusted(t *testing.T) {
	mockAWS(t, unasked(t))
	server := httptest.NewTLSServer(listSigner("private"))
	t.Cleanup(server.Close)
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	t.Setenv("AWS_ENDPOINT_URL_S3", server.URL)
	t.Setenv("AWS_CA_BUNDLE", bundle)
	wantKeys(t, open(t, "s3://photos"), "", "", "private:user")
}

func TestARefusedRoleIsNeverAnonymous(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>%s</Message></Error></ErrorResponse>", secret)
	})
	useProfile(t, roleProfile, baseKeys)
	err := storage.Check(t.Context(), open(t, "s3://photos"))
	wantError(t, err, storage.ErrCredentials, `"lab"`, "AccessDenied")
	wantNoSecret(t, err)
}

func TestCredentialProcessNeedsNoArguments(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	mockAWS(t, unasked(t))
	program := filepath.Join(t.TempDir(), "keys")
	useProfile(t, "[profile lab]\ncredential_process = "+program, "")
	prints := func(output string) storage.Bucket {
		check(t, os.WriteFile(program, []byte("#!/bin/sh\necho '"+output+"'\n"), 0o700))
		return open(t, "s3://photos")
	}
	wantKeys(t, prints(`{"Version": 1, "AccessKeyId": "process", "SecretAccessKey": "s"}`), "", "", "s3:process")
	err := storage.Check(t.Context(), prints(secret))
	wantError(t, err, storage.ErrCredentials, "credential_process")
	wantNoSecret(t, err)
}

func TestAnExpiredSSOTokenIsRefreshed(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			fmt.Fprint(w, `{"accessToken": "renewed", "expiresIn": 3600, "refreshToken": "next"}`)
			return
		}
		fmt.Fprintf(w, `{"roleCredentials": {"accessKeyId": "sso-%s", "secretAccessKey": "s", "sessionToken": "t", "expiration": %d}}`,
			r.Header.Get("X-Amz-Sso_bearer_token"), time.Now().Add(time.Hour).UnixMilli())
	})
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	useProfile(t, "[profile lab]\nsso_session = work\nsso_account_id = 123456789012\nsso_role_name = reader\n"+
		"[sso-session work]\nsso_region = us-east-1\nsso_start_url = https://login.invalid/start", "")
	wantError(t, storage.Check(t.Context(), open(t, "s3://photos")), storage.ErrCredentials, "aws sso login")

	cache, name := filepath.Join(home, ".aws", "sso", "cache"), sha1.Sum([]byte("work"))
	check(t, os.MkdirAll(cache, 0o700))
	check(t, os.WriteFile(filepath.Join(cache, hex.EncodeToString(name[:])+".json"),
		[]byte(`{"accessToken": "old", "expiresAt": "2020-01-01T00:00:00Z", "refreshToken": "r", "clientId": "c", "clientSecret": "s"}`), 0o600))
	wantKeys(t, open(t, "s3://photos"), "", "", "s3:sso-renewed")
}

func TestAMachinesRoleIsOptIn(t *testing.T) {
	var allowed atomic.Bool
	issuer := mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		if !allowed.Load() {
			unasked(t)(w, r)
			return
		}
		fmt.Fprint(w, `{"AccessKeyId": "container", "SecretAccessKey": "s"}`)
	})
	t.Setenv("AWS_DEFAULTS_MODE", "auto")
	useProfile(t, "[default]\nrole_arn = arn:aws:iam::123456789012:role/reader\ncredential_source = Ec2InstanceMetadata", "")
	t.Setenv("AWS_PROFILE", "")
	_, err := storage.Open(parse(t, "s3://photos"))
	wantError(t, err, storage.ErrCredentials, "NEARSET_AWS_ROLE")

	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	wantKeys(t, open(t, "s3://photos"), "", "", "s3:anonymous")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", issuer)
	wantKeys(t, open(t, "s3://photos"), "", "", "s3:anonymous")
	allowed.Store(true)
	t.Setenv("NEARSET_AWS_ROLE", "true")
	wantKeys(t, open(t, "s3://photos"), "", "", "s3:container")
}

func TestTheStoreHasItsOwnServerAndIdentity(t *testing.T) {
	mockAWS(t, unasked(t))
	own := httptest.NewServer(listSigner("own"))
	defer own.Close()
	wantSigners := func(store string) {
		t.Helper()
		b, err := storage.Create(parse(t, "s3://store"))
		check(t, err)
		wantKeys(t, b, "", "", store)
		wantKeys(t, open(t, "s3://photos"), "", "", "s3:user")
	}
	wantSigners("s3:user")

	config := filepath.Join(t.TempDir(), "config")
	check(t, os.WriteFile(config, []byte("[profile store]\naws_access_key_id = profile\naws_secret_access_key = s\nendpoint_url = "+own.URL), 0o600))
	t.Setenv("AWS_CONFIG_FILE", config)
	t.Setenv("NEARSET_STORE_PROFILE", "store")
	wantSigners("own:profile")

	t.Setenv("NEARSET_STORE_PROFILE", "")
	t.Setenv("NEARSET_STORE_ENDPOINT_URL", own.URL)
	t.Setenv("NEARSET_STORE_ACCESS_KEY_ID", "writer")
	t.Setenv("NEARSET_STORE_SECRET_ACCESS_KEY", "s")
	wantSigners("own:writer")
}

func TestRequesterPaysIsOptIn(t *testing.T) {
	mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer") || r.Header.Get("X-Amz-Request-Payer") != "requester" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		serveOnly("a")(w, r)
	})
	wantError(t, storage.Check(t.Context(), open(t, "s3://photos")), storage.ErrDenied, "NEARSET_REQUESTER_PAYS")
	t.Setenv("NEARSET_REQUESTER_PAYS", "true")
	wantReadable(t, open(t, "s3://photos"), "a")
}

// No connection is made: the transport is replaced by one that answers by itself.
func TestHostsAreDualStackOnlyWhenAsked(t *testing.T) {
	mockAWS(t, http.NotFound)
	t.Setenv("AWS_CA_BUNDLE", "") // which would bring a transport of its own
	t.Setenv("AWS_ENDPOINT_URL_S3", "")
	storage.AnswerInProcess(t, func(w http.ResponseWriter, r *http.Request) { listSigner(r.URL.Host)(w, r) })
	t.Setenv("AWS_ENDPOINT_URL", "")
	t.Setenv("AWS_REGION", "eu-west-1")
	wantKeys(t, open(t, "s3://photos"), "", "", "photos.s3.eu-west-1.amazonaws.com:user")
	t.Setenv("AWS_USE_DUALSTACK_ENDPOINT", "true")
	wantKeys(t, open(t, "s3://photos"), "", "", "photos.s3.dualstack.eu-west-1.amazonaws.com:user")
}
