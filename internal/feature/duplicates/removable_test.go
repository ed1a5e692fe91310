package duplicates

import (
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/closelook"
)

func TestAPresumedCopyThatIsOlderThanItsKeeperStays(t *testing.T) {
	var older, newer file
	older.identity.Modified = time.Unix(1e9, 0)
	newer.identity.Modified = time.Unix(2e9, 0)
	proven := copies.Look{Verdict: closelook.Verdict{Relation: closelook.Copy, AHoldsB: true}}
	presumed := proven
	presumed.Presumed = true
	got := [...]string{whyBytesStay(presumed, &newer, &older), whyBytesStay(presumed, &older, &newer), whyBytesStay(proven, &newer, &older)}
	if want := [...]string{staysOlder, "", ""}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
