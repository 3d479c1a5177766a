package golang_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/golang"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// spy stands between the real driver and its sandboxes.
type spy struct {
	// taken gets each sandbox before the driver does, and returns the one that the driver is to use.
	taken func(toolchain.Sandbox) toolchain.Sandbox
	toolchain.Driver
	toolchain.Bench
}

func (s spy) Compile(ctx context.Context, bench toolchain.Bench) (toolchain.Built, error) {
	s.Bench = bench
	return s.Driver.Compile(ctx, s)
}

func (s spy) Take(ctx context.Context, need toolchain.Need) (toolchain.Sandbox, error) {
	sandbox, err := s.Bench.Take(ctx, need)
	if err != nil {
		return nil, err
	}
	return s.taken(sandbox), nil
}

// spiedGate changes the registry until the test ends, so no test of this package may be parallel.
func spiedGate(t *testing.T, taken func(toolchain.Sandbox) toolchain.Sandbox) executortest.Gate {
	language := &registry.Languages[slices.Index(registry.Toolchains().Names(), "go")]
	language.Open = func(config toolchain.Config) toolchain.Driver {
		return spy{taken: taken, Driver: golang.Language.Open(config)}
	}
	t.Cleanup(func() { language.Open = golang.Language.Open })
	return executortest.Own(t)
}

func TestAnEarlierSubmissionIsGoneFromTheResidentSandbox(t *testing.T) {
	const mark = "mark-of-the-first"
	var found []string
	g := spiedGate(t, func(sandbox toolchain.Sandbox) toolchain.Sandbox {
		search := []string{"/bin/grep", "-rl", mark, "/tmp", guest.SourceDir}
		reply, _, err := sandbox.Do(t.Context(), guest.Request{Op: guest.OpExec, Argv: search, Dir: "/", MaxOutput: 4096}, nil, nil)
		if err != nil || *reply.Exit > 1 {
			t.Errorf("the search failed: %v %s", err, reply.Stderr.Text())
		}
		found = append(found, strings.Fields(reply.Stdout.Text())...)
		return sandbox
	})
	includes := func(path string) files { return files{"a.go": library, "a.s": "#include \"" + path + "\"\n"} }
	first := includes(guest.WorkDir + "/first.h")
	first["first.h"], first["first.go"] = "// "+mark+"\n", library+"const Mark = \""+mark+"\"\n"
	g.Expect(first.Submission(), "passed")

	for says, next := range map[string]files{
		guest.WorkDir + "/first.h":   includes(guest.WorkDir + "/first.h"),
		guest.SourceDir + "/first.h": includes(guest.SourceDir + "/first.h"),
		"an embedded first.h":        {"a.go": library + "import _ \"embed\"\n//go:embed first.h\nvar s string\n"},
		"the constant":               {"a.go": library + "var s = Mark\n"},
	} {
		if result := g.Build(next.Submission()); result.Cause != api.CauseCode || !result.Evidence.Isolation.Reused {
			t.Errorf("%s: got %s, reused %v", says, executortest.Summary(result), result.Evidence.Isolation.Reused)
		}
	}
	if len(found) > 0 {
		t.Errorf("still there: %v", found)
	}
}

func TestTheFullLanesSandboxServesOnce(t *testing.T) {
	var uses []int
	g := spiedGate(t, func(sandbox toolchain.Sandbox) toolchain.Sandbox {
		uses = append(uses, sandbox.Uses())
		return sandbox
	})
	submission := files{"a.go": library}.Submission()
	for _, lane := range []api.Lane{api.LaneFull, api.LaneAuto, api.LaneAuto, api.LaneFull} {
		submission.Options.Lane = lane
		g.Expect(submission, "passed")
	}
	if want := []int{0, 0, 1, 0}; !slices.Equal(uses, want) {
		t.Errorf("the sandboxes had served %v builds, want %v", uses, want)
	}
}

// traced has each go command print the commands that it runs.
type traced struct {
	toolchain.Sandbox
	trace *strings.Builder
}

func (s traced) Do(ctx context.Context, request guest.Request, body [][]byte, live func([]byte)) (guest.Reply, []byte, error) {
	for i, variable := range request.Env {
		if strings.HasPrefix(variable, "GOFLAGS=") {
			request.Env[i], request.MaxOutput = variable+" -x", 8<<20
		}
	}
	reply, answer, err := s.Sandbox.Do(ctx, request, body, live)
	s.trace.WriteString(reply.Stderr.Text())
	return reply, answer, err
}

func TestTheStandardLibraryIsNeverCompiledAgain(t *testing.T) {
	var trace strings.Builder
	g := spiedGate(t, func(sandbox toolchain.Sandbox) toolchain.Sandbox { return traced{sandbox, &trace} })
	g.Expect(files{"main.go": server, "main_test.go": "package main\n"}.Submission(), "passed")
	g.Expect(files{"main.go": server, "go.mod": shop, "vendor/modules.txt": ""}.Submission(), "passed")
	compiled := regexp.MustCompile(`/compile -o .*`).FindAllString(trace.String(), -1)
	if len(compiled) == 0 {
		t.Fatalf("the trace shows no compilation at all: %.500s", trace.String())
	}
	for _, command := range compiled {
		if strings.Contains(command, " -std ") {
			t.Fatalf("the cache was missed: %.300s", command)
		}
	}
}
