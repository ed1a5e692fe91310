package tasks

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// CheckRequest asks whether a collection has a picture already, in any version. It changes nothing in the collection.
type CheckRequest struct {
	Image []byte   `json:"image,omitempty" doc:"The file, in base64."`
	Key   string   `json:"key,omitempty" doc:"An indexed image, which is then left out of the matches."`
	Where []string `json:"where,omitempty" doc:"Look only among the images that meet all these conditions, such as seller!=ann."`
}

// CheckResult is the answer to a CheckRequest.
type CheckResult struct {
	Seen       bool         `json:"seen" doc:"Some match is identical, a copy or edited."`
	Matches    []CheckMatch `json:"matches" doc:"At most 20, the closest relation first. Similar ones are listed, but do not make the picture seen."`
	Generation int64        `json:"generation"`

	Unchecked []UncheckedImage `json:"unchecked,omitempty" doc:"Likely matches whose files cannot be read now. If nothing else matches, the check fails instead."`
}

// CheckMatch is an indexed image that is related to the checked one.
type CheckMatch struct {
	Key         string   `json:"key"`
	Relation    Relation `json:"relation" enum:"identical,copy,edited,similar"`
	Score       float32  `json:"score" doc:"The share of the detail that agrees where the two overlap."`
	Differences []string `json:"differences" doc:"How the checked image differs from this one: resized, mirrored, cropped and so on."`

	InImage []Point `json:"in_image" doc:"Where this match's corners lie in the checked image, clockwise from its top left."`
	InMatch []Point `json:"in_match" doc:"Where the checked image's corners lie in this match."`
}

// Point is in fractions of an upright image's width and height. Outside the image, it is below 0 or above 1.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// UncheckedImage is an indexed image that could not be compared.
type UncheckedImage struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// KindCheck is the kind of the job that a CheckRequest starts.
const KindCheck Kind = "check"

// Kind implements Request.
func (CheckRequest) Kind() Kind { return KindCheck }

func (CheckResult) kind() Kind { return KindCheck }

func (CheckRequest) interactive() bool { return true }

func (r CheckRequest) hasUploads() bool { return len(r.Image) > 0 }

// Validate implements Request.
func (r CheckRequest) Validate() error {
	if (len(r.Image) > 0) == (r.Key != "") {
		return problem.Invalid("a check needs either an image or a key")
	}
	return nil
}

// Check enqueues a check and waits for its answer. If ctx ends first, the check is cancelled.
func (c *Client) Check(ctx context.Context, collection string, request CheckRequest) (CheckResult, error) {
	return ask[CheckResult](ctx, c, collection, request)
}
