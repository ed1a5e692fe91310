package source

import (
	"errors"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/base/problem"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ exclude, include, in, out string }{
		{"", "", "a.jpg trash/a.jpg recycle/a.jpg thumbnails/a.jpg .hidden/a.jpg",
			"#recycle/a.jpg x/$Recycle.Bin/S-1/a.jpg @eaDir/a.jpg/t.jpg lost+found/ .Trash-1000/files/a.jpg .local/share/Trash/a.jpg DCIM/.trashed-17-a.jpg"},
		{"raw/ *.png /top.jpg ./here a/**/z", "", "raw x/top.jpg x/here/a.jpg a.jpg", "raw/a.jpg x/raw/y/a.jpg x/a.png top.jpg here/a.jpg a/b/c/z/a.jpg raw/"},
		{"*.png !logo.png", "", "logo.png", "a.png"},
		{"#1 caf\u00e9/", "", "1/a.jpg", "#1/a.jpg cafe\u0301/a.jpg"},
		{"", "*.jpg", "a.jpg x/a.jpg x/", "a.png #recycle/a.jpg"},
		{"", "2024/", "2024/x/a.png", "2023/a.png"},
		{"", "#recycle", "a.png #recycle/a.jpg", "@eaDir/a.jpg"},
		{"raw/", "*.jpg", "a.jpg", "a.png raw/a.jpg"},
		{"raw/", "raw/best/", "a.png raw/best/a.jpg", "raw/a.jpg"},
		{"*", "*.jpg", "x/a.jpg", "a.png #recycle/a.jpg"},
		{"*.png", "**/#recycle/**", "x/#recycle/a.jpg a.jpg", "a.png x/#recycle/a.png"},
	} {
		patterns, err := NewPatterns(strings.Fields(c.exclude), strings.Fields(c.include))
		if err != nil {
			t.Fatal(err)
		}
		for keys, want := range map[string]bool{c.in: false, c.out: true} {
			for key := range strings.FieldsSeq(keys) {
				if patterns.Excludes(key) != want {
					t.Errorf("exclude %q, include %q: Excludes(%q) = %v", c.exclude, c.include, key, !want)
				}
			}
		}
	}
	for _, bad := range []string{"", " ", "/", "a\nb", "[[:colour:]]", strings.Repeat("a", 2000)} {
		if _, err := NewPatterns([]string{bad}, nil); !errors.Is(err, problem.ErrInvalid) {
			t.Errorf("pattern %.20q gave error %v", bad, err)
		}
	}
}

func TestInBin(t *testing.T) {
	for path, want := range map[string]bool{"/volume1/photo/#recycle/a.jpg": true, "$RECYCLE.BIN/a.jpg": true, "@eaDir/a.jpg": false, "trash/a.jpg": false} {
		if InBin(path) != want {
			t.Errorf("InBin(%q) = %v", path, !want)
		}
	}
}
