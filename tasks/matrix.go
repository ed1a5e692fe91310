package tasks

import "github.com/nearset-search/nearset/internal/base/problem"

// Limits on a matrix. They keep each of its files within one S3 upload.
const (
	MaxCells      = 1_000_000_000 // of a dense matrix in .npy, which takes 4 bytes for each
	MaxCSVCells   = 100_000_000   // of a dense matrix in CSV
	MaxNeighbours = 100_000_000   // of a matrix with Top, over all its rows
)

// Format is the file type of a matrix.
type Format string

// The formats of a matrix.
const (
	NPY Format = "npy"
	CSV Format = "csv"
)

// MatrixRequest scores each image of a collection, its rows, against each image of
// the same or another collection, its columns.
type MatrixRequest struct {
	Against string `json:"against,omitempty" doc:"The collection of the columns; by default, that of the rows. The rows' model and parameters are used for both, or with top the columns'."`
	Method  string `json:"method,omitempty" doc:"By default, the collection's first."`
	Params  Params `json:"params,omitempty"`

	Top        int  `json:"top,omitempty" doc:"Keep only this many of each row's best cells."`
	Rerank     bool `json:"rerank,omitempty" doc:"With top, give each row what a query would: the matches and scores after the method's re-ranking."`
	Exhaustive bool `json:"exhaustive,omitempty" doc:"With top, compare every pair, however many there are, and however costly the method."`

	Format Format `json:"format,omitempty" enum:"npy,csv" doc:"npy by default."`
}

// KindMatrix is the kind of the job that a MatrixRequest starts.
const KindMatrix Kind = "matrix"

// Kind implements Request.
func (MatrixRequest) Kind() Kind { return KindMatrix }

func (MatrixResult) kind() Kind { return KindMatrix }

// Validate implements Request.
func (r MatrixRequest) Validate() error {
	switch {
	case r.Top < 0 || r.Top > MaxK:
		return problem.Invalid("top must be from 1 to %d, not %d", MaxK, r.Top)
	case r.Rerank && r.Top == 0:
		return problem.Invalid("rerank orders each image's best matches, so it needs top")
	case r.Format != "" && r.Format != NPY && r.Format != CSV:
		return problem.Invalid("a matrix is written as npy or csv, not %q", r.Format)
	default:
		return checkAgainst(r.Against)
	}
}

func checkAgainst(collection string) error {
	if collection == "" {
		return nil
	}
	return CheckName(collection)
}

// MatrixResult describes a finished matrix.
type MatrixResult struct {
	Method     string `json:"method"`
	Generation int64  `json:"generation"`
	Against    string `json:"against,omitempty"`

	Rows    int `json:"rows"`
	Columns int `json:"columns" doc:"How many images each row was scored against."`
	Top     int `json:"top,omitempty" doc:"How many matches each row has: fewer than were asked for, if there are no more."`

	Estimated   int64          `json:"estimated" doc:"The cells for which the method ran out of its work budget."`
	Shortlist   *Shortlist     `json:"shortlist,omitempty" doc:"Set if only another method's best matches were compared."`
	Approximate *Approximation `json:"approximate,omitempty" doc:"Set if each row read only the likeliest part of a large collection."`

	HeatScale *HeatScale `json:"heat_scale,omitempty"`

	Files MatrixFiles `json:"files"`
}

// HeatScale says which scores the colours of a heat map stand for.
type HeatScale struct {
	Low     float64  `json:"low"`
	High    float64  `json:"high"`
	Colours []string `json:"colours" doc:"As #rrggbb, evenly spaced from low to high."`
}

// MatrixFiles names a matrix's result files.
type MatrixFiles struct {
	Matrix     string `json:"matrix" doc:"The scores. In npy, float32 of shape (rows, columns), or (rows, top). In CSV, a grid headed by keys, or with top a line of key, rank, match and score for each match."`
	Neighbours string `json:"neighbours,omitempty" doc:"With top, in npy: int32 of shape (rows, top), the column that each score belongs to, or -1 where images lack imported vectors."`
	Keys       string `json:"keys" doc:"A JSON array of the rows' keys."`
	ColumnKeys string `json:"column_keys,omitempty" doc:"A JSON array of the columns' keys, if they are another collection's."`
	HeatMap    string `json:"heat_map,omitempty" doc:"A PNG of a dense matrix in key order. Brighter is more alike."`
	HeatScores string `json:"heat_scores,omitempty" doc:"In npy, the score of the first pair under each point of the heat map. Of n points along a side of m images, point i starts at image ⌊i·m/n⌋."`
}
