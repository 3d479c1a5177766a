package languages

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

var token = regexp.MustCompile(`\w+|\S`)

// mutate drops, doubles or replaces one token, or cuts the text off there. It spares the first lines, since a missing
// import is a fault that the plain compilers of scripts do not look for.
func mutate(text string, random *rand.Rand) string {
	start := strings.Index(text, "\n\n")
	tokens := token.FindAllStringIndex(text[start:], -1)
	pick := func() (from, to int) {
		at := tokens[random.IntN(len(tokens))]
		return start + at[0], start + at[1]
	}
	from, to := pick()
	switch random.IntN(6) {
	case 0:
		return text[:from] + text[to:]
	case 1:
		return text[:to] + text[from:]
	case 2:
		return text[:from] + "\n"
	}
	otherFrom, otherTo := pick()
	return text[:from] + text[otherFrom:otherTo] + text[to:]
}

// onDisk writes files into a folder that a container can read.
func onDisk(t *testing.T, all files) string {
	folder := t.TempDir()
	for path, content := range all {
		path = filepath.Join(folder, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chmod(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestMutationsGetThePlainCompilersVerdict_long(t *testing.T) {
	count := map[bool]int{false: 4, true: 60}[*all]
	for _, sample := range Samples {
		t.Run(sample.Toolchain, func(t *testing.T) {
			g, random := executortest.Shared(t), rand.New(rand.NewPCG(1, 2))
			texts, folders := []string{sample.Text()}, files{}
			for range count {
				texts = append(texts, mutate(sample.Text(), random))
			}
			for i, text := range texts {
				folders[fmt.Sprintf("%03d/%s", i, sample.Path)] = text
			}
			script := `cp -rs /opt/gate/cache /tmp/cache 2>/dev/null; export GOCACHE=/tmp/cache CGO_ENABLED=0
				for folder in *; do (cd $folder && ` + sample.Recipe + `) >/dev/null 2>&1 && echo passed || echo failed; done`
			plain := strings.Fields(gatetest.Docker(t, "", sample.InContainer(onDisk(t, folders), script)...))
			if len(plain) != len(texts) || plain[0] != "passed" {
				t.Fatalf("the plain compiler says %v", plain)
			}
			for i, text := range texts {
				submission := files{sample.Path: text}.Submission()
				if sample.Toolchain == "javascript" || sample.Toolchain == "python" { // their plain commands only parse
					submission.Options.SyntaxOnly = new(true)
				}
				result := g.Build(submission)
				// The plain commands always link. To the gate, a file that has lost its main is a library.
				isLibrary := result.Status == api.StatusPassed && strings.Contains(texts[0], " main(") && !strings.Contains(text, " main(")
				if string(result.Status) != plain[i] && !isLibrary || result.Status == api.StatusFailed && result.Cause != api.CauseCode {
					t.Errorf("the plain compiler %s, and the gate gives %s\n%s%s", plain[i], executortest.Summary(result), executortest.Said(result), text)
				}
			}
		})
	}
}
