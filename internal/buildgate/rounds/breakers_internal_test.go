package rounds

import (
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestAFailingTestKeepsWhoBrokeIt(t *testing.T) {
	for isNew, want := range map[bool]string{true: "ann", false: ""} {
		d := api.Diagnostic{TestName: "t", New: &isNew}
		for _, author := range []string{"ann", "cat", "dan"} {
			base := api.Build{ChangedBy: []string{author}}
			base.Status, base.Unchecked = api.StatusFailed, []api.Unchecked{{Diagnostic: d}}
			list := []api.Diagnostic{{TestName: "t", New: new(false)}}
			var language buildgate.Toolchain
			keepBreakers(NewBaseline(base, language), list)
			d = list[0]
			got := ""
			for _, place := range d.Places() {
				got += place.Author
			}
			if got != want {
				t.Errorf("after %s's round: got %q, want %q", author, got, want)
			}
		}
	}
}
