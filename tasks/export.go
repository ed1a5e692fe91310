package tasks

import "github.com/nearset-search/nearset/internal/base/problem"

// KindExport is the kind of the job that an ExportRequest starts.
const KindExport Kind = "export"

// Parquet is a format of an export, as NPY and CSV are.
const Parquet Format = "parquet"

// ExportRequest writes a collection's keys, attributes and vectors to a file, in key order.
type ExportRequest struct {
	Format    Format   `json:"format,omitempty" enum:"parquet,csv,npy" doc:"parquet by default. npy holds only the vectors."`
	Method    string   `json:"method,omitempty" doc:"A method whose signatures are vectors. By default, the collection's first."`
	NoVectors bool     `json:"no_vectors,omitempty" doc:"Write only keys and attributes."`
	Where     []string `json:"where,omitempty" doc:"Conditions on attributes, such as width>=512, that must all hold."`
	Unique    bool     `json:"unique,omitempty" doc:"Search for duplicates first, and leave one image of each group."`
}

// Kind implements Request.
func (ExportRequest) Kind() Kind { return KindExport }

// Validate implements Request.
func (r ExportRequest) Validate() error {
	switch {
	case r.Format != "" && r.Format != Parquet && r.Format != CSV && r.Format != NPY:
		return problem.Invalid("an export is written as parquet, csv or npy, not %q", r.Format)
	case r.NoVectors && r.Format == NPY:
		return problem.Invalid("an npy file holds only vectors; to leave them out, export to parquet or csv")
	case r.NoVectors && r.Method != "":
		return problem.Invalid("a method says which vectors to export, and none are wanted; leave out one or the other")
	default:
		return nil
	}
}

// ExportResult describes a finished export.
type ExportResult struct {
	Method     string `json:"method,omitempty" doc:"Whose vectors were written, if any."`
	Dimensions int    `json:"dimensions"`
	Generation int64  `json:"generation"`

	Images        int `json:"images" doc:"How many were written."`
	Duplicates    int `json:"duplicates" doc:"With unique: how many were left out for another image of their group."`
	WithoutVector int `json:"without_vector" doc:"How many were left out because the method has no vector for them."`

	Files ExportFiles `json:"files"`
}

func (ExportResult) kind() Kind { return KindExport }

// ExportFiles names an export's result files.
type ExportFiles struct {
	Data string `json:"data" doc:"The table; or in npy, float32 of shape (images, dimensions). Each vector has length 1."`
	Keys string `json:"keys" doc:"A JSON array of the rows' keys."`
}
