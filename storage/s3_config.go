package storage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// S3Config says how to reach an S3 server. The zero value reads public buckets on AWS.
type S3Config struct {
	// Endpoint is the server's http or https URL, or empty for AWS.
	Endpoint string
	// Region is a first guess: a server that names another one is believed.
	Region string
	// Credentials are nil for anonymous requests.
	Credentials *credentials.Credentials
	// RequesterPays accepts the charges for listing and reading a bucket that asks for them.
	RequesterPays bool
	// DualStack chooses AWS's hosts that also have IPv6.
	DualStack bool
}

// S3ConfigFromEnv reads the AWS CLI's settings: its environment variables
// first, then the profile in its files. The role of an instance, a container or
// a pod is used only with NEARSET_AWS_ROLE=true, because looking for one means
// contacting the metadata service.
func S3ConfigFromEnv() (S3Config, error) {
	profile := profileSettings()
	keys, err := credentialsFromEnv()
	return S3Config{
		Endpoint:    cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"]),
		Region:      cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
		Credentials: keys,
	}, err
}

func profileSettings() map[string]string {
	home, _ := os.UserHomeDir()
	file, err := ini.Load(cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")))
	if err != nil {
		return nil
	}
	name := cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	if file.HasSection("profile " + name) {
		name = "profile " + name
	}
	return file.Section(name).KeysHash()
}

func credentialsFromEnv() (*credentials.Credentials, error) {
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	switch {
	case id != "" && secret != "":
		return credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN")), nil
	case id != "" || secret != "":
		return nil, fmt.Errorf("%w: set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither", ErrCredentials)
	case os.Getenv("NEARSET_AWS_ROLE") == "true":
		return credentials.NewIAM(""), nil
	}
	keys := credentials.New(&profileKeys{})
	if _, err := keys.GetWithContext(nil); err != nil {
		if os.Getenv("AWS_PROFILE") != "" {
			return nil, err
		}
		return nil, nil
	}
	return keys, nil
}

// profileKeys never falls back to anonymous requests. It hides its provider's
// errors, which can quote a line of the credentials file.
type profileKeys struct{ credentials.FileAWSCredentials }

func (p *profileKeys) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	keys, err := p.FileAWSCredentials.RetrieveWithCredContext(cc)
	if err != nil || keys.AccessKeyID == "" || keys.SecretAccessKey == "" {
		return credentials.Value{}, final{fmt.Errorf("%w: the AWS profile %q gives no keys; check AWS_PROFILE and ~/.aws, or log in again",
			ErrCredentials, cmp.Or(os.Getenv("AWS_PROFILE"), "default"))}
	}
	return keys, nil
}

func (c S3Config) endpointURL() (*url.URL, error) {
	u, err := url.Parse(cmp.Or(c.Endpoint, "https://s3.amazonaws.com"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || strings.Trim(u.Path, "/") != "" {
		// The value is not repeated, since it may hold a password.
		return nil, errors.New("AWS_ENDPOINT_URL must be http:// or https://, a host and at most a port, as in http://localhost:8333")
	}
	return u, nil
}
