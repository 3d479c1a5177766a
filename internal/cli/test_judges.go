package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
	"github.com/buildgate/buildgate/internal/cli/checkerfiles"
	"github.com/buildgate/buildgate/internal/cli/kattis"
)

// testInputs are what the flags have named on the host.
type testInputs struct {
	api.Tests
	// secrets identify the files that the submission must leave out.
	secrets []fs.FileInfo
}

func (in testInputs) isEmpty() bool { return len(in.Cases) == 0 && in.Script == "" }

// clashes lists, for each flag that chooses how tests are judged, the flags that would then do nothing.
var clashes = [][2]string{
	{"problem", "cases call script checker protocol interactive compare tolerance ignore-case suite filter require command"},
	{"script", "cases hidden-cases checker compare tolerance ignore-case stop-on-failure total-timeout suite filter require command"},
	{"checker", "call compare tolerance ignore-case"},
	{"call", "compare"},
}

func (t *testFlags) checkTogether() error {
	for _, clash := range clashes {
		if !t.flags.Changed(clash[0]) {
			continue
		}
		if strings.TrimSpace(t.flags.Lookup(clash[0]).Value.String()) == "" {
			return usagef("--%s is empty", clash[0])
		}
		if other := t.firstGiven(strings.Fields(clash[1])...); other != "" {
			return usagef("--%s does not go with --%s", other, clash[0])
		}
	}
	if name := t.firstGiven("protocol", "interactive"); name != "" && t.checker == "" {
		return usagef("--%s needs --checker", name)
	}
	if t.script != "" && t.call == "" {
		return usagef("--script needs --call, which names the function to test")
	}
	return nil
}

// read returns the cases, the script and the checker, of which a suite has none.
func (t *testFlags) read(ctx context.Context, paths []string, policy buildgate.Policy) (in testInputs, err error) {
	if err := t.checkTogether(); err != nil || t.asksForSuite() {
		return in, err
	}
	// Cases that are not run are left out too, since their answers are no less secret.
	var beside casefiles.Set
	if len(paths) > 0 {
		if beside, err = casefiles.Among(ctx, paths); err != nil {
			return in, err
		}
	}
	if t.onlyFoundCases() {
		if beside, err = beside.UnlessProjects(ctx, paths); err != nil {
			return in, err
		}
	}
	switch {
	case t.problem != "":
		in, err = readProblem(ctx, t.problem, policy)
	case t.script != "":
		in, err = readScript(t.script, policy)
	default:
		in, err = t.readCases(ctx, beside, policy)
	}
	if err == nil && t.checker != "" {
		err = t.addChecker(ctx, &in, policy)
	}
	in.secrets = append(in.secrets, t.forChecker(beside).Files()...)
	return in, err
}

// onlyFoundCases reports that no flag asks for cases, so that any are just files which look like them.
func (t *testFlags) onlyFoundCases() bool {
	return t.firstGiven(append([]string{"problem", "script"}, flagsForCases...)...) == ""
}

// forChecker lets an input stand alone if a checker judges, since many need no answer.
func (t *testFlags) forChecker(set casefiles.Set) casefiles.Set {
	if t.checker != "" {
		return set.WithLoneInputs()
	}
	return set
}

func (t *testFlags) readCases(ctx context.Context, set casefiles.Set, policy buildgate.Policy) (in testInputs, err error) {
	named := t.flags.Changed("cases")
	if named {
		if set, err = casefiles.In(ctx, t.casesDir); err != nil {
			return in, fmt.Errorf("--cases: %w", err)
		}
	}
	set = t.forChecker(set)
	if err := set.CheckPartners(); err != nil && named {
		return in, err
	} else if err != nil {
		return in, fmt.Errorf("%w; if it is not a case, use --cases or --suite", err)
	}
	in.secrets = set.Files()
	if t.call != "" {
		in.Cases, err = set.ReadCalls(policy)
	} else {
		in.Cases, err = set.Read(policy)
	}
	if err == nil && named && len(in.Cases) == 0 {
		err = fmt.Errorf("--cases %s has no case, which is a pair of files NAME.in and NAME.out", t.casesDir)
	}
	return in, err
}

func readProblem(ctx context.Context, dir string, policy buildgate.Policy) (testInputs, error) {
	problem, err := kattis.Read(ctx, dir, policy)
	if err != nil {
		return testInputs{}, fmt.Errorf("--problem %s: %w", dir, err)
	}
	return testInputs{problem.Tests, problem.Secrets}, nil
}

func readScript(name string, policy buildgate.Policy) (in testInputs, err error) {
	file, err := os.Open(name)
	if err != nil {
		return in, fmt.Errorf("--script: %w", err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err == nil {
		in.secrets = []fs.FileInfo{info}
		in.Script, err = casefiles.NewTexts(policy).Read(name, file)
	}
	if err == nil && strings.TrimSpace(in.Script) == "" {
		err = fmt.Errorf("--script %s is empty", name)
	}
	return in, err
}

func (t *testFlags) addChecker(ctx context.Context, in *testInputs, policy buildgate.Policy) error {
	files, identities, err := checkerfiles.Read(ctx, t.checker, policy)
	if err != nil {
		return fmt.Errorf("--checker: %w", err)
	}
	in.Checker = &api.Checker{Files: files, Protocol: cmp.Or(api.Protocol(t.protocol), api.ProtocolKattis), Interactive: t.interactive}
	in.secrets = append(in.secrets, identities...)
	return nil
}
