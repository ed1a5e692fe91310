package api

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode"
)

// Upper bounds on the memory that JSON takes once it is buffered, validated as generic
// values, decoded into a request and encoded again for a job. Three bytes, "{},", make a
// whole query.
const (
	costOfByte    = 4
	costOfMember  = 200 // of an object
	costOfElement = 600 // of an array, which may be one of large structs that has just grown
	costOfNesting = 400 // an object or an array itself
)

func startsAsJSON(body io.Reader) bool {
	for runes := bufio.NewReaderSize(body, 64); ; {
		first, _, err := runes.ReadRune()
		if err != nil || !unicode.IsSpace(first) {
			return first == '{' || first == '['
		}
	}
}

// jsonCost estimates the memory to decode a body, without decoding it. It stops counting
// once that is past limit.
func jsonCost(body io.Reader, limit int64) (int64, error) {
	var counter jsonCounter
	for chunk := make([]byte, 8<<10); counter.cost <= limit; {
		n, err := body.Read(chunk)
		counter.add(chunk[:n])
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return 0, err
		}
	}
	return counter.cost, nil
}

type jsonCounter struct {
	cost              int64
	open              []byte // the brackets and braces that are not closed yet
	inString, escaped bool
}

func (c *jsonCounter) add(text []byte) {
	c.cost += costOfByte * int64(len(text))
	if c.inString && !c.escaped && bytes.IndexByte(text, '"') < 0 && bytes.IndexByte(text, '\\') < 0 {
		return // such as an image in base64
	}
	for _, char := range text {
		switch {
		case c.escaped:
			c.escaped = false
		case char == '"':
			c.inString = !c.inString
		case c.inString:
			c.escaped = char == '\\'
		case char == '{' || char == '[':
			c.open = append(c.open, char)
			c.cost += costOfNesting
		case char == '}' || char == ']':
			c.open = c.open[:max(0, len(c.open)-1)]
		case char == ':':
			c.cost += costOfMember
		case char == ',' && bytes.HasSuffix(c.open, []byte("[")):
			c.cost += costOfElement
		}
	}
}
