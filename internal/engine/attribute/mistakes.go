package attribute

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/index"
)

// checkMistakes refuses a condition that is written as in SQL, and would otherwise silently pass
// no image, or all. A value that some image really has is no mistake.
func (c condition) checkMistakes(ctx context.Context, snapshot *index.Snapshot, column *Column) error {
	for _, wanted := range c.wanted {
		quoted := strings.IndexAny(wanted.text, `"'`) == 0 && strings.HasSuffix(c.text, wanted.text[:1])
		hasOperator := strings.ContainsAny(wanted.text, "=<>")
		if !quoted && !hasOperator || slices.ContainsFunc(column.values, func(v value) bool { return v.matches(wanted) }) {
			continue
		}
		if quoted {
			return problem.Invalid(`in %q, the quotes would be part of the value; leave them out, and write \, for a comma`, c.text)
		}
		names, err := Names(ctx, snapshot)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(names, func(name string) bool { return hasConditionOn(name, wanted.folded) }) {
			return problem.Invalid("%q joins two conditions; give each on its own, and all must hold; name=a,b passes either value", c.text)
		}
	}
	return nil
}

// hasConditionOn overlooks a name after a single &, since a value may be a URL.
func hasConditionOn(name, text string) bool {
	return regexp.MustCompile(`(^|[ ;|]|&&)` + regexp.QuoteMeta(name) + ` ?[` + operatorCharacters + `]`).MatchString(text)
}
