// Package cliptoken turns text into the tokens that CLIP's text encoder reads: byte-level
// byte-pair encoding of lower-case words (Radford et al., 2021).
package cliptoken

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

const (
	startToken = "<|startoftext|>"
	endToken   = "<|endoftext|>"
	wordEnd    = "</w>"
)

// words finds contractions, runs of letters, single digits and runs of punctuation.
var words = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'s|'t|'re|'ve|'m|'ll|'d|\pL+|\pN|[^\s\v\x85\pZ\pL\pN]+`)
})

// byteSymbols gives each byte a visible character. Those that are visible in Latin-1
// stand for themselves, and the others count up from 256.
var byteSymbols = func() (symbols [256]string) {
	next := rune(256)
	for b := range rune(256) {
		if (b >= '!' && b <= '~') || (b >= '¡' && b != '\u00ad') {
			symbols[b] = string(b)
		} else {
			symbols[b] = string(next)
			next++
		}
	}
	return symbols
}()

// pair is two symbols that may be merged.
type pair [2]string

// UnmarshalJSON reads both spellings of a merge: ["a", "b"] and the older "a b".
func (p *pair) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) != nil {
		return json.Unmarshal(data, (*[2]string)(p))
	}
	p[0], p[1], _ = strings.Cut(joined, " ")
	return nil
}

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	ids   map[string]int64
	ranks map[pair]int // an earlier merge has a lower one
}

// Parse reads a tokenizer.json.
func Parse(file []byte) (*Tokenizer, error) {
	var parsed struct {
		Model struct {
			Suffix string           `json:"end_of_word_suffix"`
			Vocab  map[string]int64 `json:"vocab"`
			Merges []pair           `json:"merges"`
		} `json:"model"`
	}
	if err := json.Unmarshal(file, &parsed); err != nil {
		return nil, fmt.Errorf("it is not a CLIP tokenizer: %w", err)
	}
	t := &Tokenizer{ids: parsed.Model.Vocab, ranks: make(map[pair]int, len(parsed.Model.Merges))}
	_, hasStart := t.ids[startToken]
	_, hasEnd := t.ids[endToken]
	if !hasStart || !hasEnd || parsed.Model.Suffix != wordEnd {
		return nil, errors.New("it is not a CLIP tokenizer")
	}
	for rank, merge := range parsed.Model.Merges {
		t.ranks[merge] = rank
	}
	return t, nil
}

// Encode returns the IDs of text's tokens, between those for the start and the end.
// Text that spells one of those two is only text.
func (t *Tokenizer) Encode(text string) []int64 {
	// The dot stays when İ is made small, as it does in the tokenizer that CLIP is published with.
	text = strings.ToLower(strings.ReplaceAll(norm.NFC.String(text), "İ", "i\u0307"))
	ids := []int64{t.ids[startToken]}
	for _, word := range words().FindAllString(text, -1) {
		for _, symbol := range t.merged(word) {
			id, known := t.ids[symbol]
			if !known {
				id = t.ids[endToken]
			}
			ids = append(ids, id)
		}
	}
	return append(ids, t.ids[endToken])
}

// merged starts from a word's bytes, and joins the pair of the lowest rank until none has one.
func (t *Tokenizer) merged(word string) []string {
	symbols := make([]string, len(word))
	for i := range symbols {
		symbols[i] = byteSymbols[word[i]]
	}
	symbols[len(symbols)-1] += wordEnd
	for {
		at, lowest := -1, 0
		for i := range len(symbols) - 1 {
			if rank, ok := t.ranks[pair{symbols[i], symbols[i+1]}]; ok && (at < 0 || rank < lowest) {
				at, lowest = i, rank
			}
		}
		if at < 0 {
			return symbols
		}
		symbols = slices.Replace(symbols, at, at+2, symbols[at]+symbols[at+1])
	}
}
