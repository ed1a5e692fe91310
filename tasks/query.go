package tasks

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// DefaultK is the number of matches that a query gets unless it says otherwise.
const DefaultK = 20

// QueryRequest runs queries against one generation of a collection's index.
type QueryRequest struct {
	Queries []Query `json:"queries"`
}

// Query asks for the images most like an example.
type Query struct {
	Example

	Like   []Example `json:"like,omitempty" doc:"Further examples to resemble."`
	Unlike []Example `json:"unlike,omitempty" doc:"Examples to stay away from."`

	Method   string   `json:"method,omitempty" doc:"By default, the collection's first."`
	Params   Params   `json:"params,omitempty"`
	K        int      `json:"k,omitempty" doc:"How many matches; 20 by default."`
	Prefix   string   `json:"prefix,omitempty" doc:"Search only the keys that start with this."`
	Where    []string `json:"where,omitempty" doc:"Search only the images that meet all these conditions, such as seller=ann or price<50."`
	Offset   int      `json:"offset,omitempty" doc:"How many of the best matches to pass over."`
	MinScore float32  `json:"min_score,omitempty"`

	Exhaustive bool `json:"exhaustive,omitempty" doc:"Compare with every image, however many there are, and however costly the method."`
}

// Example is an indexed image, which is then left out of the matches, an image file, words or a vector.
type Example struct {
	Key    string  `json:"key,omitempty"`
	Image  []byte  `json:"image,omitempty" doc:"The file, in base64."`
	Text   string  `json:"text,omitempty" doc:"Words that describe the images. The collection needs the method clip."`
	Vector Vector  `json:"vector,omitempty" doc:"By default, it is compared with the imported vectors of its length."`
	Region *Region `json:"region,omitempty" doc:"Use only this part of the image."`
}

// Region is a rectangle of an upright image, in fractions of its width and height.
type Region struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// QueryResult holds an answer for each query, in order.
type QueryResult struct {
	Answers []Answer `json:"answers"`
}

// Answer is the outcome of one query.
type Answer struct {
	Matches     []Match        `json:"matches" doc:"Best first."`
	Method      string         `json:"method"`
	Generation  int64          `json:"generation"`
	Shortlist   *Shortlist     `json:"shortlist,omitempty" doc:"Set if only another method's best matches were compared."`
	Approximate *Approximation `json:"approximate,omitempty" doc:"Set if only the likeliest part of a large collection was read."`

	Error string `json:"error,omitempty" doc:"Why this query, of several, has no answer."`
}

// Match is an indexed image and its likeness to the query, from 0 to 1.
type Match struct {
	Key       string  `json:"key"`
	Score     float32 `json:"score"`
	Estimated bool    `json:"estimated,omitempty" doc:"The method ran out of its work budget for this pair."`
}

// Approximation says that a search went through inverted lists.
type Approximation struct {
	Recall float64 `json:"recall" doc:"The share of the true best 20 that they found for a sample of the collection's own images."`
}

// Shortlist says which images a costly method was given to rank.
type Shortlist struct {
	Method string `json:"method"`
	Size   int    `json:"size"`
}

// KindQuery is the kind of the job that a QueryRequest starts.
const KindQuery Kind = "query"

// Kind implements Request.
func (QueryRequest) Kind() Kind { return KindQuery }

func (QueryResult) kind() Kind { return KindQuery }

// Validate implements Request.
func (r QueryRequest) Validate() error {
	if len(r.Queries) == 0 || len(r.Queries) > MaxQueries {
		return problem.Invalid("a job takes 1 to %d queries, not %d", MaxQueries, len(r.Queries))
	}
	matches := 0
	for _, query := range r.Queries {
		if err := query.Validate(); err != nil {
			return err
		}
		matches += cmp.Or(query.K, DefaultK)
	}
	if matches > MaxMatches {
		return problem.Invalid("the queries ask for %d matches, over the limit of %d; split them, or use a matrix with top", matches, MaxMatches)
	}
	return nil
}

// interactive reports whether one worker can answer at once.
func (r QueryRequest) interactive() bool {
	const few = 64
	return len(r.Queries) <= few && !slices.ContainsFunc(r.Queries, func(q Query) bool { return q.Exhaustive })
}

func (r QueryRequest) hasUploads() bool {
	return slices.ContainsFunc(r.Queries, func(q Query) bool {
		return slices.ContainsFunc(slices.Concat(q.Positives(), q.Unlike), func(e Example) bool { return len(e.Image) > 0 || len(e.Vector) > 0 })
	})
}

// Positives returns the examples that matches should resemble.
func (q Query) Positives() []Example {
	if q.Key == "" && len(q.Image) == 0 && q.Text == "" && len(q.Vector) == 0 && q.Region == nil {
		return q.Like
	}
	return append([]Example{q.Example}, q.Like...)
}

// Validate checks what can be checked without the collection.
func (q Query) Validate() error {
	examples := slices.Concat(q.Positives(), q.Unlike)
	scoreInRange := q.MinScore >= 0 && q.MinScore <= 1
	switch {
	case len(q.Positives()) == 0:
		return problem.Invalid("a query needs an image, a key, a text or a vector")
	case len(examples) > MaxExamples:
		return problem.Invalid("a query takes at most %d examples, not %d", MaxExamples, len(examples))
	case q.K < 0 || q.K > MaxK:
		return problem.Invalid("k must be from 1 to %d, not %d", MaxK, q.K)
	case q.Offset < 0 || q.Offset > MaxK-cmp.Or(q.K, DefaultK):
		return problem.Invalid("the offset must be from 0 to %d, since only the first %d matches can be had", MaxK-cmp.Or(q.K, DefaultK), MaxK)
	case !scoreInRange:
		return problem.Invalid("the minimum score must be from 0 to 1, not %g", q.MinScore)
	}
	for _, example := range examples {
		if err := example.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (e Example) validate() error {
	const longestText = 2000
	kinds := 0
	for _, isGiven := range []bool{e.Key != "", len(e.Image) > 0, e.Text != "", len(e.Vector) > 0} {
		if isGiven {
			kinds++
		}
	}
	switch {
	case kinds != 1:
		return problem.Invalid("each example needs either an image, a key, a text or a vector")
	case !e.Vector.isFinite():
		return problem.Invalid("the vector holds NaN or an infinity")
	case len(e.Vector) > 0 && e.Region != nil:
		return problem.Invalid("a vector has no region")
	case e.Text == "":
		return nil
	case e.Region != nil:
		return problem.Invalid("a text has no region")
	case strings.TrimSpace(e.Text) == "" || len(e.Text) > longestText || !utf8.ValidString(e.Text):
		return problem.Invalid("a text must hold words, in at most %d bytes of UTF-8", longestText)
	default:
		return nil
	}
}
