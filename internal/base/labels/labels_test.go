package labels

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = "key,label\na.jpg,café\n\"b, c;d.jpg\",dog\n"

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var variants = map[string]string{
	"clean":           clean,
	"byte-order mark": "\ufeff" + clean,
	"UTF-16LE, tabs":  utf16(unicode.LittleEndian, "key\tlabel\r\na.jpg\tcafé\r\nb, c;d.jpg\tdog\r\n"),
	"UTF-16BE":        utf16(unicode.BigEndian, clean),
	"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":              strings.ReplaceAll(clean, "\n", "\r"),
	"semicolons":      "key;label\na.jpg;café\n\"b, c;d.jpg\";dog",
	"no header":       "a.jpg,café\n\"b, c;d.jpg\",dog\n",
	"no header, ;":    "\"b, c;d.jpg\";dog\na.jpg;café\n",
	"header case":     "KEY, Label \na.jpg, café \n\"b, c;d.jpg\", \"dog\"\n",
	"blank rows":      "\n,\nkey,label,,\n\na.jpg,café,,\n,,,\n\"b, c;d.jpg\",dog,,\n \n",
	"sep line":        "sep=:\r\na.jpg:café\r\nb, c;d.jpg:dog\r\n",
	"title":           "Our pictures, 2024\n\n" + clean,
	"other columns":   "n,Class,File,note\n1,café,a.jpg,x\n2,dog,\"b, c;d.jpg\"\n",
	"unlabelled key":  clean + "e.jpg,\nf.jpg\n",
	"repeated line":   clean + "a.jpg,café\n",
	"case and form":   clean + "a.jpg,CAFÉ\na.jpg,cafe\u0301\na.jpg,café\n",
	"repeated header": clean + clean,
}

func TestVariantsReadAsTheCleanFile(t *testing.T) {
	want := map[string]string{"a.jpg": "café", "b, c;d.jpg": "dog"}
	for name, text := range variants {
		if got, err := Parse([]byte(text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestOddKeysSurvive(t *testing.T) {
	got, err := Parse([]byte("'007,1\n\"two\nlines \"\"x\"\".jpg\",01\nA.jpg,1\na.jpg,big\u00a0 dog\n"))
	want := map[string]string{"007": "1", "two\nlines \"x\".jpg": "01", "A.jpg": "1", "a.jpg": "big dog"}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}

var faults = map[string]string{
	"":                             "no line has both",
	"key,label\n":                  "no line has both",
	"a.jpg dog\nb.jpg cat\n":       "no line has both",
	"a.jpg,caf\xe9\n":              "CSV UTF-8",
	"PK\x03\x04\x00\x00":           "CSV UTF-8",
	clean + "a.jpg,dog\n":          `line 4 labels "a.jpg" as "dog"`,
	clean + ",dog\n":               "line 4 has the label",
	clean + "x,y.jpg,dog\n":        "line 4 has 3 cells",
	clean + "\"e.jpg,dog\nf.jpg,x": "line 4",
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range faults {
		if got, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %q, %v; want an error with %q", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range variants {
		f.Add([]byte(text))
	}
	for text := range faults {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		classes, err := Parse(data)
		if (err == nil) == (len(classes) == 0) {
			t.Errorf("%q, %v", classes, err)
		}
		for key, label := range classes {
			if key == "" || label == "" {
				t.Errorf("%q has the class %q", key, label)
			}
		}
	})
}
