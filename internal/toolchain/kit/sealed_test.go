package kit

import (
	"regexp"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestASourceIsDataOnlyIfTheTestsNameItAndDoNotImportIt(t *testing.T) {
	for _, c := range []struct {
		test, other string
		want        bool
	}{
		{`open("sample.x")`, "t/sample.x", true},
		{`list("t/samples")`, "t/samples/one.x", true},
		{"import sample\nopen('sample.x')", "t/sample.x", false},
		{`list("t")`, "t/reference.x", false},
		{`# sample.x`, "t/sample.x", false},
	} {
		job := &buildgate.Job{Files: []buildgate.File{{Path: "t/a.x", Content: []byte(c.test), Hidden: true}, {Path: c.other, Hidden: true}}}
		if got := MentionsIn(job, []string{".x"}, regexp.MustCompile(`(?m)^import .*`)).IsData(c.other); got != c.want {
			t.Errorf("beside %q, that %s is data is %t", c.test, c.other, got)
		}
	}
}
