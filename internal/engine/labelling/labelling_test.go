package labelling

import (
	"slices"
	"testing"

	"github.com/nearset-search/nearset/tasks"
)

func TestKeysAndClassesAreMatchedAsPeopleTypeThem(t *testing.T) {
	keys := []string{"a/1.jpg", "a/2.jpg", "a/3.jpg", "cafe\u0301.jpg"}
	given := tasks.Labels{ByKey: map[string]string{`a\1.jpg`: "cat", "a/2.jpg": "cat", "./a/2.jpg": "dog", "café.jpg": "Cat", "z.jpg": "dog"}}
	classes, unmatched, err := Assign("c", keys, given)
	if err != nil || !slices.Equal(classes, []string{"cat", "cat", "", "cat"}) || !slices.Equal(unmatched, []string{"./a/2.jpg", "z.jpg"}) {
		t.Errorf("%q, %q, %v", classes, unmatched, err)
	}
}
