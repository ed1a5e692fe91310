package measure

import (
	"slices"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/quality"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

var (
	// Fingerprints is the column that copies are found with.
	Fingerprints = builtinColumn("fingerprint", fingerprint.Revision)

	// Facts is the column of what each file says about itself. ReadFacts reads it.
	Facts = builtinColumn("facts", 1)

	// Quality is the column of each picture's exposure and sharpness.
	Quality = builtinColumn("quality", quality.Revision)
)

// Builtin is a column that every index has, and that cannot be searched with.
type Builtin struct {
	Column index.Column

	// Scale is the picture that Make needs. It is zero if the file's facts are enough.
	Scale picture.Scale

	// Make returns the column's value for an image, never empty.
	Make func(image *source.Image) []byte
}

// Builtins is the one list of them. The next index job fills a column that is added
// here, or whose revision has changed.
var Builtins = []Builtin{
	fromPicture(Fingerprints, fingerprint.Side, fingerprint.Make),
	fromPicture(Quality, quality.Side, quality.Make),
	{Column: Facts, Make: encodeFacts},
}

func builtinColumn(name string, revision int) index.Column {
	return NewColumn(method.Definition{Name: name, Revision: revision}, nil, nil)
}

func fromPicture(column index.Column, side int, describe func(*picture.Picture) []byte) Builtin {
	scale := picture.Longer(side)
	return Builtin{Column: column, Scale: scale, Make: func(image *source.Image) []byte { return describe(image.Pictures[scale]) }}
}

func encodeFacts(image *source.Image) []byte {
	data, _ := image.Facts.MarshalBinary() // it never fails
	return data
}

// ReadFacts reads a value of the column Facts. An image has none until format 1 is upgraded.
func ReadFacts(stored []byte) (facts picture.Facts, ok bool) {
	ok = len(stored) > 0 && facts.UnmarshalBinary(stored) == nil
	return facts, ok
}

// IsMethod reports whether a column can be searched with.
func IsMethod(column index.Column) bool {
	const format1Builtin = "sketch"
	return column.ID != index.Attributes.ID && column.Method != format1Builtin && !slices.ContainsFunc(Builtins, func(b Builtin) bool { return b.Column.Method == column.Method })
}
