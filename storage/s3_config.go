package storage

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const defaultRegion = "us-east-1"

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
	// Authorities are those whose certificates are trusted, or nil for the system's.
	Authorities *x509.CertPool
}

// S3ConfigFromEnv reads the settings of the AWS CLI: its environment variables, then
// the profile in its files. The role of an instance, a container or a pod is used only
// with NEARSET_AWS_ROLE=true, because looking for one means contacting the metadata service.
func S3ConfigFromEnv() (S3Config, error) {
	keys, err := keysFromEnv("AWS_")
	if err != nil {
		return S3Config{}, err
	}
	config, err := loadConfig("", keys)
	config.RequesterPays = os.Getenv("NEARSET_REQUESTER_PAYS") == "true"
	return config, err
}

// storeConfigFromEnv lays the NEARSET_STORE_* variables over the AWS_* ones.
func storeConfigFromEnv() (S3Config, error) {
	profile := os.Getenv("NEARSET_STORE_PROFILE")
	keys, err := keysFromEnv("NEARSET_STORE_")
	if err == nil && keys == nil && profile == "" {
		keys, err = keysFromEnv("AWS_")
	}
	if err != nil {
		return S3Config{}, err
	}
	config, err := loadConfig(profile, keys)
	config.Endpoint = cmp.Or(os.Getenv("NEARSET_STORE_ENDPOINT_URL"), config.Endpoint)
	config.Region = cmp.Or(os.Getenv("NEARSET_STORE_REGION"), config.Region)
	return config, err
}

// keysFromEnv returns nil if the variables with that prefix are not set.
func keysFromEnv(prefix string) (*credentials.Credentials, error) {
	id := os.Getenv(prefix + "ACCESS_KEY_ID")
	secret := os.Getenv(prefix + "SECRET_ACCESS_KEY")
	switch {
	case id == "" && secret == "":
		return nil, nil
	case id == "" || secret == "":
		return nil, fmt.Errorf("%w: set both %sACCESS_KEY_ID and %sSECRET_ACCESS_KEY, or neither", ErrCredentials, prefix, prefix)
	}
	return credentials.NewStaticV4(id, secret, os.Getenv(prefix+"SESSION_TOKEN")), nil
}

// loadConfig reads a profile, or for "" the one that the environment chooses.
func loadConfig(profile string, keys *credentials.Credentials) (S3Config, error) {
	settings, err := loadAWSSettings(profile)
	if err != nil {
		return S3Config{}, err
	}
	if keys == nil {
		if keys, err = settings.credentials(); err != nil {
			return S3Config{}, err
		}
	}
	dualStack := cmp.Or(settings.env.UseDualStackEndpoint, settings.profile.UseDualStackEndpoint)
	return S3Config{
		Endpoint: settings.endpoint("S3"), Region: settings.Region, Credentials: keys,
		DualStack: dualStack == aws.DualStackEndpointStateEnabled, Authorities: settings.authorities(),
	}, nil
}

func (c S3Config) endpointURL() (*url.URL, error) {
	u, err := url.Parse(cmp.Or(c.Endpoint, "https://s3.amazonaws.com"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || strings.Trim(u.Path, "/") != "" {
		// The value is not repeated, since it may hold a password.
		return nil, errors.New("AWS_ENDPOINT_URL must be http:// or https://, a host and at most a port, as in http://localhost:8333")
	}
	return u, nil
}
