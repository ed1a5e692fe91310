package source

import (
	"strings"

	"github.com/git-pkgs/gitignore"
	"golang.org/x/text/unicode/norm"

	"github.com/nearset-search/nearset/internal/base/problem"
)

const (
	maxPatterns      = 1000
	maxPatternLength = 1024
)

// Patterns say which keys of a source are left out. The zero value leaves out only
// bins and system folders.
//
// An include pattern is an exception if it names something that is excluded, and
// brings that back. The other include patterns are a selection: if there are any,
// only what they match is indexed.
type Patterns struct {
	// Each is nil if it has no pattern.
	exclude           *gitignore.Matcher
	exceptions        *gitignore.Matcher // to exclude
	defaultExceptions *gitignore.Matcher // to the bins and system folders
	selection         *gitignore.Matcher
}

// NewPatterns compiles patterns that are written as in .gitignore.
func NewPatterns(exclude, include []string) (Patterns, error) {
	var p Patterns
	if len(exclude)+len(include) > maxPatterns {
		return p, problem.Invalid("a collection takes at most %d patterns; use wildcards", maxPatterns)
	}
	for _, pattern := range exclude {
		if err := add(&p.exclude, pattern); err != nil {
			return p, err
		}
	}
	for _, pattern := range include {
		if err := add(p.groupOf(pattern), pattern); err != nil {
			return p, err
		}
	}
	return p, nil
}

func (p *Patterns) groupOf(include string) **gitignore.Matcher {
	switch {
	case excludedByDefault(asKey(include)):
		return &p.defaultExceptions
	case p.IsException(include):
		return &p.exceptions
	}
	return &p.selection
}

func add(matcher **gitignore.Matcher, pattern string) error {
	if strings.Trim(pattern, " !/") == "" || len(pattern) > maxPatternLength || strings.ContainsAny(pattern, "\r\n") {
		return problem.Invalid("%.80q is not a pattern; give one line of at most %d bytes, such as raw/ or *.png", pattern, maxPatternLength)
	}
	if *matcher == nil {
		*matcher = gitignore.New("")
	}
	(*matcher).AddPatterns([]byte(asLine(pattern)), "")
	if faults := (*matcher).Errors(); len(faults) > 0 {
		return problem.Invalid("%q is not a pattern: %s", pattern, faults[0].Message)
	}
	return nil
}

// asLine spells a pattern as .gitignore needs it, where "#" starts a comment and "./" matches nothing.
func asLine(pattern string) string {
	if strings.HasPrefix(pattern, "#") {
		pattern = `\` + pattern
	}
	if strings.HasPrefix(pattern, "./") {
		pattern = pattern[1:]
	}
	return norm.NFC.String(pattern)
}

// asKey reads a pattern as the name of a file or a folder.
func asKey(pattern string) string {
	return strings.Trim(strings.ReplaceAll(asLine(pattern), `\`, ""), "/")
}

// IsException reports whether an include pattern names something that an exclude pattern matches.
func (p Patterns) IsException(pattern string) bool {
	return p.exclude != nil && p.exclude.MatchPath(asKey(pattern), true)
}

// Excludes reports whether a key is left out. A folder's key ends in "/".
func (p Patterns) Excludes(key string) bool {
	broughtBack := matches(p.defaultExceptions, key)
	switch {
	case excludedByDefault(key) && !broughtBack:
		return true
	case matches(p.exclude, key):
		return !matches(p.exceptions, key)
	case p.selection == nil || broughtBack || strings.HasSuffix(key, "/"): // a folder may hold what is selected
		return false
	}
	return !matches(p.selection, key)
}

// matches composes accents first, which macOS stores apart from their letters.
func matches(matcher *gitignore.Matcher, key string) bool {
	return matcher != nil && matcher.Match(norm.NFC.String(key))
}
