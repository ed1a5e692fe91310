package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const s3Scheme = "s3://"

// Location names a folder, or a prefix in an S3 bucket.
type Location struct {
	// Bucket is empty for a folder.
	Bucket string
	// Path is the folder's absolute path, or the prefix without its final "/".
	Path string
}

// ParseLocation reads "s3://bucket/prefix", literally as the AWS CLI does, or
// the path of a folder, which need not exist yet. The path is made absolute and
// its symbolic links are resolved, so that one folder has one Location.
func ParseLocation(text string) (Location, error) {
	scheme, rest, isURL := strings.Cut(text, "://")
	switch {
	case text == "":
		return Location{}, errors.New("the location is empty; give a folder or s3://bucket/prefix")
	case isURL && strings.EqualFold(scheme, "s3"):
		return parseS3(rest)
	case isURL:
		return Location{}, fmt.Errorf("%q URLs are not supported; give a folder or s3://bucket/prefix", scheme)
	case strings.HasPrefix(text, "s3:"):
		return Location{}, errors.New("an S3 location starts with s3://")
	}
	path, err := filepath.Abs(text)
	if err == nil {
		path, err = resolveExisting(path)
	}
	if err != nil {
		return Location{}, fmt.Errorf("folder %q: %w", text, err)
	}
	return Location{Path: path}, nil
}

func parseS3(bucketAndPrefix string) (Location, error) {
	bucket, prefix, _ := strings.Cut(bucketAndPrefix, "/")
	if strings.ContainsAny(bucket, ":@") { // may be a secret, so it is not repeated
		return Location{}, errors.New("write s3://bucket/prefix; the server goes in AWS_ENDPOINT_URL, and keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if err := s3utils.CheckValidBucketName(bucket); err != nil {
		return Location{}, fmt.Errorf("bucket %q: %w", bucket, err)
	}
	if strings.HasSuffix(bucket, "--x-s3") || strings.HasSuffix(bucket, "--xa-s3") {
		return Location{}, fmt.Errorf("%s is a directory bucket (S3 Express One Zone), which does not list keys in order; use a general purpose bucket", bucket)
	}
	if hasDotSegment(prefix) {
		return Location{}, fmt.Errorf(`prefix %q has a "." or ".." segment`, prefix)
	}
	return Location{Bucket: bucket, Path: strings.TrimRight(prefix, "/")}, nil
}

// resolveExisting resolves the links in as much of an absolute path as exists.
// A dangling link is an error, because it could later lead anywhere.
func resolveExisting(path string) (string, error) {
	parent := filepath.Dir(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return filepath.EvalSymlinks(path)
	}
	parent, err := resolveExisting(parent)
	return filepath.Join(parent, filepath.Base(path)), err
}

// String returns the form that ParseLocation reads.
func (l Location) String() string {
	if l.Bucket == "" {
		return l.Path
	}
	return strings.TrimSuffix(s3Scheme+l.Bucket+"/"+l.Path, "/")
}

// Within reports whether l is outer or lies below it, and if so with what its
// objects' keys start there: "" or a prefix that ends in "/".
func (l Location) Within(outer Location) (prefix string, ok bool) {
	if prefix, ok = strings.CutPrefix(l.prefix(), outer.prefix()); !ok || l.Bucket != outer.Bucket {
		return "", false
	}
	return prefix, true
}

// prefix is the path as a start of keys.
func (l Location) prefix() string {
	switch {
	case l.Bucket == "":
		return strings.TrimSuffix(filepath.ToSlash(l.Path), "/") + "/"
	case l.Path == "":
		return ""
	}
	return l.Path + "/"
}

// failure names the object, or for the key "" the location, that an error is about.
func (l Location) failure(key string, err error) error {
	switch {
	case err == nil:
		return nil
	case key == "":
		return fmt.Errorf("%s: %w", l, err)
	}
	return fmt.Errorf("%q in %s: %w", key, l, err)
}

// isAlias reports whether a bucket's name is that of an access point.
func isAlias(bucket string) bool { return strings.HasSuffix(bucket, "-s3alias") }

// hasSegment also splits at backslashes, as Windows and some S3 servers do.
func hasSegment(key, segment string) bool {
	return slices.Contains(strings.FieldsFunc(key, func(r rune) bool { return r == '/' || r == '\\' }), segment)
}

func hasDotSegment(key string) bool { return hasSegment(key, ".") || hasSegment(key, "..") }

// validKey reports whether a key may be written below a location.
func validKey(key string) bool {
	return key != "" && !strings.HasSuffix(key, "/") && !strings.Contains(key, "\x00") && !hasDotSegment(key)
}

var errBadKey = fmt.Errorf("%w: not a valid key", ErrDenied)
