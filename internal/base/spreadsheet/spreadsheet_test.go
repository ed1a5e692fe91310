package spreadsheet

import "testing"

var (
	risky = []string{
		"=1+1", "+cmd.jpg", "-2.png", "@SUM(A1)", " =1", "\tx", "\rx", "＝1", "007", "1e5", "1,5", "12%", "$5", "2024-01-02",
		"1/2", "3-Mar", "SEPT1", "10:30 pm", "2024-01-02T10:00:00Z", "TRUE", "#N/A", "#REF!", "'quoted.jpg",
	}
	harmless = []string{"", "007.jpg", "2024/01/02.jpeg", "march/1.jpg", "a=b.png", "3fa9c1", "two\nlines.jpg", `"a", b.jpg`, "été 😀.heic", "#1.jpg"}
)

func TestOnlyRiskyCellsAreMarked(t *testing.T) {
	for _, cell := range risky {
		if got := Text(cell); got != "'"+cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
	for _, cell := range harmless {
		if got := Text(cell); got != cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
	if got := Plain("'tis.jpg"); got != "'tis.jpg" {
		t.Errorf("an apostrophe that is no mark was dropped: %q", got)
	}
}

func FuzzPlainUndoesText(f *testing.F) {
	for _, cell := range append(risky, harmless...) {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if got := Plain(Text(cell)); got != cell {
			t.Errorf("%q came back as %q", cell, got)
		}
	})
}
