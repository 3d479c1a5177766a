package toolchain_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func TestMain(m *testing.M) { executortest.Main(m) }

// subject is one language under test. testdata/README.md describes its fixtures.
type subject struct {
	executortest.Gate
	language toolchain.Language
	want     struct {
		Error   string `json:"error"`
		LeftOut string `json:"left_out"`
		// Options are those with which a file can be left out.
		Options api.Options `json:"options"`
	}
}

// forEachLanguage runs check as a subtest for each line of the registry. open is executortest.Shared or executortest.Own.
func forEachLanguage(t *testing.T, open func(*testing.T) executortest.Gate, check func(subject)) {
	for _, language := range registry.Languages {
		t.Run(language.Name(), func(t *testing.T) {
			s := subject{Gate: open(t), language: language}
			content, err := os.ReadFile(filepath.Join("testdata", language.Name(), "want.json"))
			if err != nil {
				t.Fatalf("the language has no fixtures: %v", err)
			}
			if err := json.Unmarshal(content, &s.want); err != nil {
				t.Fatal(err)
			}
			check(s)
		})
	}
}

// inBothLanes is [forEachLanguage] with a subtest for each lane that a submission can ask for.
func inBothLanes(t *testing.T, check func(s subject, asked api.Lane)) {
	forEachLanguage(t, executortest.Shared, func(s subject) {
		for _, lane := range []api.Lane{api.LaneAuto, api.LaneFull} {
			s.run(string(lane), func(s subject) { check(s, lane) })
		}
	})
}

func (s subject) run(name string, check func(subject)) {
	s.Run(name, func(t *testing.T) {
		s.T = t
		check(s)
	})
}

// fixture returns a submission of one of the language's folders. It names no toolchain, so admission must find it.
func (s subject) fixture(name string) api.Submission {
	s.Helper()
	folder, files := os.DirFS(filepath.Join("testdata", s.language.Name(), name)), executortest.Files{}
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		files[path] = string(content)
		return err
	})
	if err != nil {
		s.Fatalf("the language lacks the fixture %s: %v", name, err)
	}
	return files.Submission()
}

// program returns a submission that runs the fixture "program".
func (s subject) program(run api.Run) api.Submission {
	s.Helper()
	submission := s.fixture("program")
	submission.Run = &run
	return submission
}

func inLane(lane api.Lane, submission api.Submission) api.Submission {
	submission.Options.Lane = lane
	return submission
}
