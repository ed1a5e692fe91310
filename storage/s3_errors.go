package storage

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/minio/minio-go/v7"
)

// KMS's limit on requests reaches the reader of an encrypted object too.
var throttlingCodes = []string{"SlowDown", "Throttling", "ThrottlingException", "KMS.ThrottlingException", "RequestLimitExceeded"}

// correctRegion returns the region that a server asks for, if it does.
func correctRegion(err error) string {
	answer := minio.ToErrorResponse(err)
	if answer.StatusCode/100 == 3 || answer.StatusCode == http.StatusBadRequest {
		return answer.Region
	}
	return ""
}

// explain rewords a failure as its cause and fix, and marks it final unless it
// may pass. It repeats a server's error code but never its message, which can
// quote the request's credentials.
func (b *s3Bucket) explain(err error) error {
	if isFinal(err) {
		return err
	}
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	if !answered {
		return b.explainSilence(err)
	}
	return codedError{b.explainAnswer(answer), answer.Code}
}

type codedError struct {
	error
	code string
}

func (e codedError) Unwrap() error { return e.error }

// Code returns the error code with which an S3 server answered, or "" if none did.
func Code(err error) string {
	coded, _ := errors.AsType[codedError](err)
	return fmt.Sprintf("%.60s", coded.code)
}

func (b *s3Bucket) explainAnswer(answer minio.ErrorResponse) error {
	switch answer.Code {
	case "NoSuchKey", "XMinioInvalidObjectName", "KeyTooLongError":
		return final{ErrNotFound}
	case "NoSuchBucket", "InvalidBucketName":
		return final{fmt.Errorf("%w at %s; check the name and AWS_ENDPOINT_URL, or create the bucket", ErrNoBucket, b.endpoint)}
	case "InvalidAccessKeyId", "SignatureDoesNotMatch":
		return final{fmt.Errorf("%w: %s answered %s; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", ErrCredentials, b.endpoint, answer.Code)}
	case "ExpiredToken", "InvalidToken", "InvalidTokenId", "TokenRefreshRequired":
		return final{fmt.Errorf("%w: %s answered %s; renew AWS_SESSION_TOKEN", ErrCredentials, b.endpoint, answer.Code)}
	case "RequestTimeTooSkewed":
		return final{fmt.Errorf("%w: this machine's clock is far from that of %s; set it right", ErrCredentials, b.endpoint)}
	case "XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded":
		return final{fmt.Errorf("%w at %s; free some, or raise the quota", ErrFull, b.endpoint)}
	case "EntityTooLarge":
		return final{fmt.Errorf("%w for %s", ErrTooLarge, b.endpoint)}
	case "InvalidObjectState":
		return final{fmt.Errorf("%w: the object is archived; restore it first", ErrDenied)}
	case "InvalidRange":
		return final{ErrRange}
	}

	switch status := answer.StatusCode; {
	case status == http.StatusForbidden && b.config.Credentials == nil:
		return final{fmt.Errorf("%w: no credentials were found, so the request was anonymous; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or NEARSET_AWS_ROLE=true", ErrDenied)}
	case status == http.StatusForbidden:
		return final{fmt.Errorf("%w by %s; check what the bucket's policy allows these credentials, and set NEARSET_REQUESTER_PAYS=true if its readers pay", ErrDenied, b.endpoint)}
	case status == http.StatusInsufficientStorage:
		return final{fmt.Errorf("%w at %s; free some", ErrFull, b.endpoint)}
	case status == http.StatusTooManyRequests || slices.Contains(throttlingCodes, answer.Code):
		return fmt.Errorf("%s keeps answering %d (%.60q): %w; run fewer workers", b.endpoint, status, answer.Code, errSlowDown)
	case status >= 500 || status == http.StatusRequestTimeout || answer.Code == "RequestTimeout" || answer.Code == "OperationAborted":
		return fmt.Errorf("%s keeps answering %d (%.60q); check the server's health", b.endpoint, status, answer.Code)
	case status >= 400:
		return final{fmt.Errorf("%w: %s answered %d (%.60q)", ErrRefused, b.endpoint, status, answer.Code)}
	}
	return final{fmt.Errorf("%s answered %d (%.60q); check that AWS_ENDPOINT_URL names an S3 API, and AWS_REGION", b.endpoint, answer.StatusCode, answer.Code)}
}

// explainSilence covers the failures that come with no S3 answer.
func (b *s3Bucket) explainSilence(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	explained := fmt.Errorf("no S3 answer from %s: %w; check AWS_ENDPOINT_URL and that the server is up", b.endpoint, err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || isAny(err, errWebPage, http.ErrSchemeMismatch) {
		return final{explained}
	}
	return explained
}
