package storage

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	renewBefore       = time.Minute // temporary keys expire
	credentialTimeout = 90 * time.Second
)

// awsSettings are the environment and a profile, as the AWS SDK reads them.
type awsSettings struct {
	aws.Config
	env     config.EnvConfig
	profile config.SharedConfig
	named   bool // the user has chosen the profile
	apart   bool // it was chosen in place of the environment, and takes no server from it
}

// loadAWSSettings contacts no server.
func loadAWSSettings(profile string) (*awsSettings, error) {
	settings := &awsSettings{apart: profile != ""}
	loaded, err := config.LoadDefaultConfig(context.Background(),
		config.WithSharedConfigProfile(profile),
		config.WithEndpointResolverWithOptions(settings), //nolint:staticcheck // see ResolveEndpoint
		config.WithDefaultRegion(defaultRegion),
		config.WithDefaultsMode(aws.DefaultsModeStandard), // "auto" would ask the metadata service
		config.WithCredentialsCacheOptions(func(options *aws.CredentialsCacheOptions) { options.ExpiryWindow = renewBefore }),
	)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; check AWS_PROFILE and ~/.aws", ErrCredentials, err)
	}
	settings.Config = loaded
	for _, source := range loaded.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			settings.env = source
		case config.SharedConfig:
			settings.profile = source
		}
	}
	settings.named = cmp.Or(profile, settings.env.SharedConfigProfile) != ""
	return settings, nil
}

// endpoint returns the URL that is set for a service, or "" for AWS's own.
func (s *awsSettings) endpoint(service string) string {
	if aws.ToBool(cmp.Or(s.env.IgnoreConfiguredEndpoints, s.profile.IgnoreConfiguredEndpoints)) {
		return ""
	}
	ctx := context.Background() // the getters do not wait
	fromEnv, _, _ := s.env.GetServiceBaseEndpoint(ctx, service)
	fromProfile, _, _ := s.profile.GetServiceBaseEndpoint(ctx, service)
	if s.apart {
		return cmp.Or(fromProfile, s.profile.BaseEndpoint)
	}
	return cmp.Or(fromEnv, s.env.BaseEndpoint, fromProfile, s.profile.BaseEndpoint)
}

// authorities returns those of AWS_CA_BUNDLE or the profile's ca_bundle, or nil.
func (s *awsSettings) authorities() *x509.CertPool {
	if client, ok := s.HTTPClient.(*awshttp.BuildableClient); ok {
		return client.GetTransport().TLSClientConfig.RootCAs
	}
	return nil
}

// ResolveEndpoint sends STS and SSO requests where the AWS CLI would. The SDK makes those
// clients before it reads AWS_ENDPOINT_URL, so only this older hook keeps them from going to AWS.
//
//nolint:staticcheck
func (s *awsSettings) ResolveEndpoint(service, region string, _ ...any) (aws.Endpoint, error) {
	if url := s.endpoint(service); url != "" {
		return aws.Endpoint{URL: url, SigningRegion: region, HostnameImmutable: true}, nil
	}
	return aws.Endpoint{}, &aws.EndpointNotFoundError{}
}

// credentials returns nil, for anonymous requests, only if nothing asks for an identity.
func (s *awsSettings) credentials() (*credentials.Credentials, error) {
	name := cmp.Or(s.profile.Profile, "default")
	switch {
	case !s.usesMachineRole() || os.Getenv("NEARSET_AWS_ROLE") == "true":
		return credentials.New(&sdkProvider{source: s.Credentials, profile: name}), nil
	case s.named || s.profile.RoleARN != "":
		return nil, fmt.Errorf("%w: the AWS profile %q gives no keys; check AWS_PROFILE and ~/.aws, or set NEARSET_AWS_ROLE=true to use this machine's role", ErrCredentials, name)
	}
	return nil, nil
}

// usesMachineRole reports whether the keys would come from an instance, a container or a pod.
func (s *awsSettings) usesMachineRole() bool {
	provider, ok := s.Credentials.(aws.CredentialProviderSource)
	if !ok {
		return true
	}
	inContainer := s.env.ContainerCredentialsRelativePath != "" || s.env.ContainerCredentialsEndpoint != ""
	return slices.ContainsFunc(provider.ProviderSources(), func(source aws.CredentialSource) bool {
		return source == aws.CredentialSourceIMDS || source == aws.CredentialSourceEnvVarsSTSWebIDToken || source == aws.CredentialSourceHTTP && inContainer
	})
}

// sdkProvider hands the SDK's keys to minio-go, which calls it under a lock.
type sdkProvider struct {
	source  aws.CredentialsProvider
	profile string
	keys    aws.Credentials
}

func (p *sdkProvider) IsExpired() bool { return !p.keys.HasKeys() || p.keys.Expired() }

func (p *sdkProvider) Retrieve() (credentials.Value, error) { return p.RetrieveWithCredContext(nil) }

func (p *sdkProvider) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	ctx, cancel := context.WithTimeout(context.Background(), credentialTimeout) // all waiting requests share the answer
	defer cancel()
	keys, err := p.source.Retrieve(ctx)
	if err != nil {
		return credentials.Value{}, p.explain(err)
	}
	p.keys = keys
	return credentials.Value{AccessKeyID: keys.AccessKeyID, SecretAccessKey: keys.SecretAccessKey, SessionToken: keys.SessionToken, SignerType: credentials.SignatureV4}, nil
}

// explain never repeats the SDK's text, which can quote a token or a process's output.
func (p *sdkProvider) explain(err error) error {
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if unsent || answered && response.HTTPStatusCode() >= http.StatusInternalServerError || errors.Is(err, context.DeadlineExceeded) {
		// It is not ErrCredentials, so a task tries again. The SDK has done its own retries.
		return final{fmt.Errorf("the service that issues the keys of the AWS profile %q does not answer; check the network", p.profile)}
	}
	cause := "its login has expired, or is missing"
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		cause = fmt.Sprintf("AWS answered %.60q", refusal.ErrorCode())
	} else if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		cause = "its credential_process failed, or printed none"
	}
	return final{fmt.Errorf("%w: the AWS profile %q gives no keys: %s; check ~/.aws, or log in again with `aws sso login`", ErrCredentials, p.profile, cause)}
}
