package tasks

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// The kinds of the jobs that attach a user's own data to images.
const (
	KindAttributes Kind = "attributes"
	KindImport     Kind = "import"
)

// AttributesRequest sets the user's own fields of some images. Their other fields stay.
type AttributesRequest struct {
	ByKey map[string]map[string]string `json:"by_key" doc:"For each key, the values by name. An empty value removes the attribute."`
}

// AttributesResult says which images were given attributes.
type AttributesResult struct {
	Set         int      `json:"set" doc:"How many images."`
	UnknownKeys []string `json:"unknown_keys" doc:"The keys that are no images of the collection, and were passed over."`
}

// Kind implements Request.
func (AttributesRequest) Kind() Kind { return KindAttributes }

func (AttributesResult) kind() Kind { return KindAttributes }

func (AttributesRequest) hasUploads() bool { return true }

// Validate implements Request.
func (r AttributesRequest) Validate() error {
	if len(r.ByKey) == 0 {
		return problem.Invalid("no key is given any attributes")
	}
	return nil
}

// Vector is an image, as the user's own model sees it. Only its direction counts.
type Vector []float32

// UnmarshalJSON refuses a null among the numbers, which is how some encoders write NaN.
// It also reads little-endian float32 in base64, which is how an import is queued.
func (v *Vector) UnmarshalJSON(data []byte) error {
	if packed, isText := bytes.CutPrefix(data, []byte(`"`)); isText {
		return v.unpack(bytes.TrimSuffix(packed, []byte(`"`)))
	}
	if bytes.Index(data, []byte("null")) > 0 {
		return problem.Invalid("a vector holds null, and may hold only numbers")
	}
	return json.Unmarshal(data, (*[]float32)(v))
}

func (v *Vector) unpack(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(packed)%4 != 0 {
		return problem.Invalid("a vector must be a list of numbers")
	}
	*v = make(Vector, len(packed)/4)
	_, err = binary.Decode(packed, binary.LittleEndian, []float32(*v))
	return err
}

func (v Vector) isFinite() bool {
	return !slices.ContainsFunc(v, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) })
}

// ImportOptions says what to do with the vectors of an import.
type ImportOptions struct {
	Method      string `json:"method" doc:"The name to search the vectors by."`
	Replace     bool   `json:"replace,omitempty" doc:"Drop all that were imported under this name before."`
	SkipUnknown bool   `json:"skip_unknown,omitempty" doc:"Pass over the keys that are no images of the collection. Otherwise they fail the import."`
}

// ImportRequest gives some images the user's own vectors. It takes all of them or none.
type ImportRequest struct {
	ImportOptions
	Keys    []string `json:"keys"`
	Vectors []Vector `json:"vectors" doc:"One for each key, all of one length."`
}

// packedImport is an ImportRequest whose JSON spells no number, which would take most of its time.
type packedImport struct {
	ImportRequest
	Packed [][]byte `json:"vectors"` // in the place of the request's own
}

func (r ImportRequest) packed() Request {
	packed := make([][]byte, len(r.Vectors))
	for i, vector := range r.Vectors {
		packed[i], _ = binary.Append(nil, binary.LittleEndian, []float32(vector)) // floats have a fixed size
	}
	return packedImport{r, packed}
}

// ImportResult says which images were given vectors.
type ImportResult struct {
	Imported    int      `json:"imported" doc:"How many images."`
	Dimensions  int      `json:"dimensions"`
	UnknownKeys []string `json:"unknown_keys" doc:"The keys that are no images of the collection."`
}

// Kind implements Request.
func (ImportRequest) Kind() Kind { return KindImport }

func (ImportResult) kind() Kind { return KindImport }

func (ImportRequest) hasUploads() bool { return true }

// Validate implements Request.
func (r ImportRequest) Validate() error {
	if len(r.Keys) == 0 || len(r.Keys) != len(r.Vectors) {
		return problem.Invalid("an import needs a vector for each key, and has %d for %d keys", len(r.Vectors), len(r.Keys))
	}
	for i, vector := range r.Vectors {
		if len(vector) != len(r.Vectors[0]) {
			return problem.Invalid("the vector of %q has %d numbers, and the first has %d", r.Keys[i], len(vector), len(r.Vectors[0]))
		}
		if !vector.isFinite() {
			return problem.Invalid("the vector of %q holds NaN or an infinity", r.Keys[i])
		}
	}
	return nil
}

// SetAttributes runs a request and waits for it. Searches then see the new values.
// If ctx ends first, the job is cancelled.
func (c *Client) SetAttributes(ctx context.Context, collection string, request AttributesRequest) (AttributesResult, error) {
	return ask[AttributesResult](ctx, c, collection, request)
}

// Import runs a request and waits for it. The vectors can then be searched.
// If ctx ends first, the job is cancelled.
func (c *Client) Import(ctx context.Context, collection string, request ImportRequest) (ImportResult, error) {
	return ask[ImportResult](ctx, c, collection, request)
}
