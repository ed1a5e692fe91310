package api

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"
)

func TestJSONIsChargedForItsValuesAndNotForItsText(t *testing.T) {
	for text, values := range map[string]int64{
		`{"a":[1,2],"b":{}}`: 3*costOfNesting + 2*costOfMember + costOfElement,
		`["[{,:\",[", "\\"]`: costOfNesting + costOfElement,
		`]]}[,`:              costOfNesting + costOfElement,
	} {
		if cost, err := jsonCost(strings.NewReader(text), 1<<30); err != nil || cost != values+costOfByte*int64(len(text)) {
			t.Errorf("%s costs %d, %v", text, cost, err)
		}
	}
}

func FuzzJSONCostDoesNotDependOnHowItIsRead(f *testing.F) {
	f.Add([]byte(`{"a\\":["\"",{},"b"]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		whole, _ := jsonCost(bytes.NewReader(text), 1<<40)
		if byBytes, _ := jsonCost(iotest.OneByteReader(bytes.NewReader(text)), 1<<40); byBytes != whole {
			t.Fatalf("%d at once, %d by bytes", whole, byBytes)
		}
	})
}
