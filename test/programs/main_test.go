package programs

import (
	"crypto/rand"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

var (
	scope   = new(gatetest.Scope)
	service = sync.OnceValue(func() *gatetest.Stack {
		return gatetest.Start(scope, gatetest.Options{WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=go,dotnet", "GATE_CONCURRENCY=2")})
	})
)

func TestMain(m *testing.M) {
	defer scope.Close()
	m.Run()
}

type gate struct {
	*testing.T
	gatetest.Caller
}

func newGate(t *testing.T) gate {
	gatetest.SkipShort(t)
	t.Parallel()
	return gate{t, service().Caller(t)}
}

type files map[string]string

// submission hides the files that it names.
func (f files) submission(hidden ...string) (s api.Submission) {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		file := api.NewFile(path, []byte(f[path]), "")
		file.Hidden = slices.Contains(hidden, path)
		s.Files = append(s.Files, file)
	}
	return s
}

// actor returns a submission of testdata/actor, which does what its arguments say. No two are the same program, so none
// gets another test's sandbox.
func (g gate) actor() api.Submission {
	source, err := os.ReadFile("testdata/actor/main.go")
	if err != nil {
		g.Fatal(err)
	}
	return files{"main.go": string(source), "data.txt": "fresh", "id.go": "package main // " + rand.Text()}.submission()
}

// acting returns a case for each script, whose words are the actor's arguments.
func acting(scripts ...string) (cases []api.Case) {
	for _, script := range scripts {
		cases = append(cases, api.Case{Name: script, Args: strings.Fields(script)})
	}
	return cases
}

func (g gate) test(submission api.Submission, tests api.Tests) api.Build {
	g.Helper()
	submission.Tests = &tests
	return g.Build(submission)
}

func (g gate) run(launch api.Launch, script string, fetch ...string) api.Build {
	g.Helper()
	submission := g.actor()
	submission.Run = &api.Run{Args: strings.Fields(script), Launch: launch, Fetch: fetch, TimeoutMS: 120_000}
	return g.Build(submission)
}

// expect holds a build against its status, cause, outcomes and codes, such as "failed tests passed crashed GATE0011".
func (g gate) expect(build api.Build, want string) api.Build {
	g.Helper()
	words := []string{string(build.Status), string(build.Cause)}
	if build.Tests != nil {
		for _, result := range build.Tests.Results {
			words = append(words, string(result.Outcome))
		}
	}
	for _, d := range build.Diagnostics {
		words = append(words, d.Code)
	}
	if got := strings.Join(strings.Fields(strings.Join(words, " ")), " "); got != want || build.Attempts != 1 {
		g.Fatalf("got %q after %d attempts, want %q\n%+v\n%+v\n%+v", got, build.Attempts, want, build.Diagnostics, build.Tests, build.Run)
	}
	return build
}

func (g gate) contains(text string, parts ...string) {
	g.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			g.Errorf("no %q in %q", part, text)
		}
	}
}

// resets returns the detail of the build's reset check. It is empty if there is none.
func resets(build api.Build) string {
	for _, check := range build.Evidence.Isolation.Checks {
		if check.Name == "reset" && check.Outcome == api.OutcomeHeld {
			return check.Detail
		}
	}
	return ""
}
