package table

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// KeySpellings returns the keys that a typed one may mean, if no image has it as it is. Windows
// and find write paths in their own ways, and macOS may store é as an e and an accent.
func KeySpellings(typed string) []string {
	key := strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/"), "./")
	spellings := []string{key, norm.NFC.String(key), norm.NFD.String(key)}
	return slices.DeleteFunc(spellings, func(spelling string) bool { return spelling == typed })
}

// MatchKeys pairs the typed keys that no image has with the keys that they mean. isFree reports
// whether a key is an image's that the table does not name itself. No key is given out twice.
func MatchKeys(unknown []string, isFree func(key string) bool) (typedAs map[string]string, stillUnknown []string) {
	typedAs = map[string]string{}
	stillUnknown = []string{}
	for _, typed := range unknown {
		spellings := KeySpellings(typed)
		at := slices.IndexFunc(spellings, func(key string) bool { return isFree(key) && typedAs[key] == "" })
		if at < 0 {
			stillUnknown = append(stillUnknown, typed)
		} else {
			typedAs[spellings[at]] = typed
		}
	}
	return typedAs, stillUnknown
}
