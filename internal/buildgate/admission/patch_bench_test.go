package admission_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// This is the measurement in docs/rounds.md.
func BenchmarkALineChangedIn2000Files(b *testing.B) {
	content := strings.Repeat("# a line of about the usual length\n", 200)
	var first api.Submission
	for i := range 2000 {
		first.Files = append(first.Files, api.NewFile(fmt.Sprintf("m%d.py", i), fmt.Appendf(nil, "N = %d\n%s", i, content), "ann"))
	}
	body, _ := json.Marshal(first)
	base, refusal := admit(string(body), nil)
	if refusal != nil {
		b.Fatal(refusal)
	}
	whole, _ := json.Marshal(api.Submission{Base: "b", Files: []api.File{api.NewFile("m7.py", []byte("N = 8\n"+content), "")}})
	for name, round := range map[string]string{"file": string(whole), "patch": patchRound(edit("m7.py", "N = 7", "N = 8"), "")} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, refusal := admit(round, base); refusal != nil {
					b.Fatal(refusal)
				}
			}
			b.ReportMetric(float64(len(round)), "B/request")
		})
	}
}
