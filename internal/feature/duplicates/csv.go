package duplicates

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/base/spreadsheet"
	"github.com/nearset-search/nearset/tasks"
)

const csvFile = "duplicates.csv"

var csvHeader = []string{
	"group", "keep", "collection", "key", "size", "width", "height", "score", "identical_to", "differences",
	"relation", "removable", "reason", "group_id",
}

func writeCSV(w io.Writer, groups []tasks.DuplicateGroup) error {
	table := csv.NewWriter(w)
	_ = table.Write(csvHeader) // Error reports it
	for number, group := range groups {
		for _, m := range group.Members {
			_ = table.Write([]string{
				strconv.Itoa(number + 1), strconv.FormatBool(!m.Removable), spreadsheet.Text(m.Collection), spreadsheet.Text(m.Key),
				strconv.FormatInt(m.Size, 10), strconv.Itoa(m.Width), strconv.Itoa(m.Height),
				strconv.FormatFloat(float64(m.Score), 'f', 3, 32), spreadsheet.Text(m.IdenticalTo), strings.Join(m.Differences, " "),
				string(m.Relation), strconv.FormatBool(m.Removable), m.Reason, group.ID,
			})
		}
	}
	table.Flush()
	return table.Error()
}
