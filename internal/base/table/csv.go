package table

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText reads UTF-8, or UTF-16 that has a byte-order mark, with any kind of line end.
func DecodeText(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	text := string(decoded)
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New(`this is not UTF-8 text; save it as "CSV UTF-8"`)
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

// readCSV reads with the separator that gives a header, or else cuts the most lines in two.
func readCSV(data []byte, isHeader func(Record) bool) (best []Record, bestErr error) {
	text, err := DecodeText(data)
	if err != nil {
		return nil, err
	}
	separators := ",;\t|"
	if first, rest, _ := strings.Cut(text, "\n"); len(first) > 4 && strings.EqualFold(first[:4], "sep=") {
		separators = first[4:5]
		text = "\n" + rest
	}
	bestPairs := -1
	for _, separator := range separators {
		records, err := split(text, separator)
		pairs := 0
		for _, r := range records {
			if isHeader(r) {
				return records, err
			}
			if len(r.Cells) == 2 {
				pairs++
			}
		}
		if pairs > bestPairs {
			best = records
			bestErr = err
			bestPairs = pairs
		}
	}
	return best, bestErr
}

// split returns the records before the first error.
func split(text string, separator rune) (records []Record, _ error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return records, err
		}
		cells = withoutEmptyEnd(cells)
		if len(cells) > 0 {
			line, _ := reader.FieldPos(0)
			records = append(records, Record{line, cells})
		}
	}
}
